// Package forge shows a report where a change is reviewed: in a comment on a
// GitHub pull request or a GitLab merge request, and in GitHub's job summary.
// Start at [CurrentPullRequest]. Every error says what to do about it.
package forge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"
)

const (
	// commentBytes is GitHub's limit, which counts characters: bytes are never fewer.
	// GitLab's is 1,000,000, which leaves room for disarming quick actions.
	commentBytes = 65_536
	// patience bounds all the requests for one comment together.
	patience = 30 * time.Second
)

// A Page returns Markdown of at most maxBytes, which is positive.
type Page func(maxBytes int) (string, error)

// A PullRequest is where comments go. GitLab calls it a merge request, and them notes.
type PullRequest struct {
	api client
	// comments lists and creates comments, and edits with an id changes one.
	// Both are paths below the API's address.
	comments, edits string
	// self is the path of the pull request, and accessOf that of a user's rights in its repository.
	self     string
	accessOf func(user) string
	// reviews lists the paths of what GitHub keeps apart from the comments.
	reviews []string
}

// CurrentPullRequest returns the pull request that a CI job is running for.
// It makes no request, and assumes no address for the API.
func CurrentPullRequest(getenv func(string) string) (*PullRequest, error) {
	if getenv("GITLAB_CI") != "" || getenv("CI_API_V4_URL") != "" {
		return gitLabMergeRequest(getenv)
	}
	return gitHubPullRequest(getenv)
}

type comment struct {
	ID   int64  `json:"id,omitzero"`
	Body string `json:"body"`
	// GitHub fills User, and GitLab fills Author.
	User   user `json:"user,omitzero"`
	Author user `json:"author,omitzero"`

	CreatedAt string `json:"created_at,omitzero"`
	UpdatedAt string `json:"updated_at,omitzero"`
	// NodeID is GitHub's id for GraphQL. Only a review has a State, and it has neither time.
	NodeID string `json:"node_id,omitzero"`
	State  string `json:"state,omitzero"`
}

type user struct {
	ID int64 `json:"id,omitzero"`
	// Login and Type are GitHub's, and Username is GitLab's.
	Login    string `json:"login"`
	Type     string `json:"type"`
	Username string `json:"username"`
}

// Comment makes page the text of the one comment that belongs to key, and
// creates that comment if there is none. No error holds the token.
func (p *PullRequest) Comment(ctx context.Context, key string, page Page) error {
	return p.patiently(ctx, func(ctx context.Context) error { return p.upsert(ctx, key, page) })
}

// patiently bounds the time of some requests, and keeps the token out of their error.
func (p *PullRequest) patiently(ctx context.Context, requests func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch err := requests(ctx); {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New(p.api.name + " did not answer in time; run the job again")
	default:
		return errors.New(p.api.redact(err.Error()))
	}
}

func (p *PullRequest) upsert(ctx context.Context, key string, page Page) error {
	// Hashed, no key can end the HTML comment that hides it.
	marker := fmt.Sprintf("<!-- argate %.8x -->", sha256.Sum256([]byte(key)))
	text, err := page(commentBytes - len(marker+"\n"))
	if err != nil {
		return err
	}
	if p.api.hasQuickActions {
		text = disarmQuickActions(text)
	}
	id, err := p.find(ctx, marker)
	if err != nil {
		return err
	}
	method, path := http.MethodPost, p.comments
	if id != 0 {
		method, path = p.api.editMethod, fmt.Sprintf("%s/%d", p.edits, id)
	}
	_, err = p.api.call(ctx, method, path, &comment{Body: marker + "\n" + text}, nil)
	return err
}

// find returns the id of our oldest comment that starts with marker, or 0.
func (p *PullRequest) find(ctx context.Context, marker string) (int64, error) {
	for c, err := range p.list(ctx, p.comments) {
		if err != nil {
			return 0, err
		}
		if !strings.HasPrefix(c.Body, marker) {
			continue
		}
		if ours, err := p.mayEdit(ctx, c.writer()); ours || err != nil {
			return c.ID, err
		}
	}
	return 0, nil
}

// list yields the comments at a path, oldest first. An error ends it.
func (p *PullRequest) list(ctx context.Context, path string) iter.Seq2[comment, error] {
	return func(yield func(comment, error) bool) {
		for page := 1; ; page++ {
			var comments []comment
			query := fmt.Sprintf("?per_page=100&page=%d%s", page, p.api.order)
			header, err := p.api.call(ctx, http.MethodGet, path+query, nil, &comments)
			if err != nil {
				yield(comment{}, err)
				return
			}
			for _, c := range comments {
				if !yield(c, nil) {
					return
				}
			}
			// Pages are counted, so the token never goes where a link points.
			if len(comments) == 0 || !strings.Contains(header.Get("Link"), `rel="next"`) {
				return
			}
		}
	}
}

// mayEdit spares the comment of a person who pasted a marker, unless the token
// is that person's own.
func (p *PullRequest) mayEdit(ctx context.Context, author user) (bool, error) {
	if author.Type == "Bot" {
		return true, nil
	}
	var self user
	_, err := p.api.call(ctx, http.MethodGet, "user", nil, &self)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.status == http.StatusForbidden {
		return false, nil // A workflow's or an app's token is no user.
	}
	return self.Login == author.Login && self.Username == author.Username, err
}
