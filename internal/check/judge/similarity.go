package judge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/scoring"
)

// Similarity returns the cosine similarity of two texts' embeddings, to six
// places. The pair is one question, so the cache holds a number and no vector.
// A blank text, which the API would refuse, is similar to nothing.
func (j *Judge) Similarity(ctx context.Context, a, b string, o Occasion) (float64, error) {
	if strings.TrimSpace(a) == "" || strings.TrimSpace(b) == "" {
		return 0, nil
	}
	validate := func(reply []byte) error { _, err := readSimilarity(reply); return err }
	reply, err := j.ask(ctx, asking{j.key("similarity", a, b), o}, validate, func() (scoring.Result, error) {
		embedder, err := j.embedder()
		if err != nil {
			return scoring.Result{}, err
		}
		vectors, result, err := embedder.Embed(ctx, a, b)
		if err != nil || result.Error != "" {
			return result, err
		}
		if similarity := cosine(vectors[0], vectors[1]); math.IsNaN(similarity) {
			result.Error = "an embedding has no direction"
		} else {
			result.Response = new(fmt.Sprintf(`{"similarity":%.6f}`, similarity))
		}
		return result, nil
	})
	if err != nil {
		return 0, err
	}
	return readSimilarity(reply)
}

// cosine takes vectors of one size, and returns NaN if either is all zeros.
func cosine(a, b []float64) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab += a[i] * b[i]
		aa += a[i] * a[i]
		bb += b[i] * b[i]
	}
	return ab / math.Sqrt(aa*bb)
}

func readSimilarity(reply []byte) (float64, error) {
	var entry struct {
		Similarity *float64 `json:"similarity"`
	}
	if json.Unmarshal(reply, &entry) != nil || entry.Similarity == nil || math.Abs(*entry.Similarity) > 1 {
		return 0, errors.New("it must have a similarity from -1 to 1")
	}
	return *entry.Similarity, nil
}
