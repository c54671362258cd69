package review

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const specPath = "argate.yaml"

// loadConfig reads the named spec or else the base's, so that a change cannot
// loosen its own gate.
func loadConfig(ctx context.Context, c *change.Change, named string) (config *spec.Review, err error) {
	if named != "" {
		text, err := files.ReadText(named, yamldoc.MaxBytes)
		if err == nil {
			config, err = spec.ParseReview(named, text, rules.Names())
		}
		return config, err
	}
	text, err := c.ReadBase(ctx, specPath)
	if err != nil {
		return nil, err
	}
	if config, err = parseConfig(text); err != nil {
		return nil, fmt.Errorf("%w\nthat is the spec of the base, %.12s; to review a change that mends it, pass --spec",
			err, c.Base)
	}
	if config.Judge != nil {
		config.Judge.Dir = c.Root
		if !filepath.IsAbs(config.Judge.Cache) {
			config.Judge.Cache = filepath.Join(c.Root, config.Judge.Cache)
		}
	}
	return config, nil
}

func parseConfig(raw []byte) (*spec.Review, error) {
	text, err := io.ReadAll(files.Text(bytes.NewReader(raw)))
	if err != nil {
		return nil, files.Problem(specPath, 0, err)
	}
	return spec.ParseReview(specPath, text, rules.Names())
}

// reviewLimits lists what a spec asks of a review, defaults included.
func reviewLimits(text []byte) (limits.Set, error) {
	config, err := parseConfig(text)
	if err != nil {
		return nil, err
	}
	s := limits.OfReview(config)
	severities := []scoring.Severity{scoring.Low, scoring.Medium, scoring.High, scoring.Critical}
	for _, rule := range rules.Tuned(config) {
		at := "rules." + rule.Name
		s[at] = limits.Limit{Kind: limits.Floor, Value: float64(slices.Index(severities, rule.Severity)),
			Text: string(rule.Severity)}
		s.Flag(at+".blocking", limits.Fixed, rule.Blocking)
		s.Flag(at+".hold", limits.Fixed, rule.Holds || rule.Blocking)
		if rule.Limit > 0 {
			s.Number(at+".limit", limits.Ceiling, new(float64(rule.Limit)))
		}
		for _, pattern := range rule.OffFor {
			s.Flag(at+".off_for: "+pattern, limits.Exemption, true)
		}
	}
	return s, nil
}
