package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"regexp"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// A Remark is a comment by one of the author's peers.
type Remark struct{ By, Text string }

// botName matches the users behind GitLab's access tokens.
var botName = lazyregexp.New(`^(?:(?:project|group)_\d+_bot|service_account_)`)

// restVersion ends the REST API's address on a server of one's own. GraphQL is beside it.
var restVersion = lazyregexp.New(`/v\d/?$`)

// PeerRemarks returns the comments and reviews that match a pattern, and that the pull request's
// author cannot have worded: they are by another person with write access, and
// unedited, since anyone with that access may edit anyone's. ignored says why each
// other match does not count.
func (p *PullRequest) PeerRemarks(
	ctx context.Context, pattern *regexp.Regexp,
) (remarks []Remark, ignored []string, err error) {
	err = p.patiently(ctx, func(ctx context.Context) error {
		var pull comment // It names its author as a comment does.
		if _, err := p.api.call(ctx, http.MethodGet, p.self, nil, &pull); err != nil {
			return err
		}
		if pull.writer().name() == "" {
			return errors.New(p.api.name + " did not name the pull request's author; check " + p.api.apiVariable)
		}
		for c, err := range p.everythingSaid(ctx) {
			if err != nil {
				return err
			}
			if !pattern.MatchString(c.Body) {
				continue
			}
			switch why, err := p.whyNoPeer(ctx, c, pull.writer()); {
			case err != nil:
				return err
			case why != "":
				ignored = append(ignored, c.writer().name()+" "+why)
			default:
				remarks = append(remarks, Remark{c.writer().name(), c.Body})
			}
		}
		return nil
	})
	return remarks, ignored, err
}

// everythingSaid yields the comments, and then the reviews and their comments on lines.
func (p *PullRequest) everythingSaid(ctx context.Context) iter.Seq2[comment, error] {
	return func(yield func(comment, error) bool) {
		for _, path := range append([]string{p.comments}, p.reviews...) {
			for c, err := range p.list(ctx, path) {
				if path != p.comments && isNotFound(err) { // Gitea has only part of GitHub's API.
					break
				}
				if !yield(c, err) {
					return
				}
			}
		}
	}
}

func isNotFound(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusNotFound
}

// whyNotOriginal returns "" for a text that was never edited. Only GraphQL knows for sure: a review
// has no time of update, and a note's moves with a reaction or when its thread is resolved.
func (p *PullRequest) whyNotOriginal(ctx context.Context, c comment) string {
	if c.State == "" && c.UpdatedAt == c.CreatedAt {
		return ""
	}
	var question struct {
		Query     string `json:"query"`
		Variables struct {
			ID string `json:"id"`
		} `json:"variables"`
	}
	question.Query, question.Variables.ID = p.api.editsQuery, cmp.Or(c.NodeID, fmt.Sprint("gid://gitlab/Note/", c.ID))
	var answer struct {
		Data struct {
			Note *struct {
				EditedAt string    `json:"lastEditedAt"`
				EditedBy *struct{} `json:"lastEditedBy"`
			} `json:"note"`
		} `json:"data"`
		Errors []struct{} `json:"errors"`
	}
	graph, address := p.api, *p.api.address
	address.Path = restVersion.Compiled().ReplaceAllString(address.Path, "")
	graph.address = &address
	_, err := graph.call(ctx, http.MethodPost, "graphql", question, &answer)
	switch note := answer.Data.Note; {
	case err != nil || note == nil || len(answer.Errors) > 0:
		return "has a comment that may be edited, and " + p.api.name + " did not say; write it in a new comment"
	case note.EditedAt != "" || note.EditedBy != nil:
		return "has a comment that was edited"
	}
	return ""
}

func (p *PullRequest) whyNoPeer(ctx context.Context, c comment, author user) (string, error) {
	const developer = 30 // GitLab's lowest level that may push
	switch by := c.writer(); {
	case by.name() == author.name():
		return "opened the pull request", nil
	case by.Type == "Bot" || botName.MatchString(by.Username):
		return "is a bot", nil
	case c.State == "DISMISSED", c.State == "PENDING":
		return "has a review that is " + strings.ToLower(c.State), nil
	}
	if why := p.whyNotOriginal(ctx, c); why != "" {
		return why, nil
	}
	var access struct {
		Permission string `json:"permission"`
		Level      int    `json:"access_level"`
	}
	_, err := p.api.call(ctx, http.MethodGet, p.accessOf(c.writer()), nil, &access)
	if isNotFound(err) {
		err = nil
	}
	if access.Permission == "admin" || access.Permission == "write" || access.Level >= developer {
		return "", err
	}
	return "has no write access", err
}

func (c comment) writer() user { return cmp.Or(c.User, c.Author) }

func (u user) name() string { return cmp.Or(u.Login, u.Username) }
