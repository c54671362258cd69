// Package web is argate's look in a browser: the page shell, its style and
// script, and charts. A page is one file that requests nothing.
package web

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"
)

var (
	//go:embed page.html
	shell string
	//go:embed style.css
	style string
	//go:embed lists.js
	script string
)

// Page returns a template for a whole page. Content must define the templates
// "title" and "main", and may call "chart" with a Chart and "scatter" with a
// Scatter. The page's policy forbids any other script or style, style attributes
// included. Page panics if content does not parse.
func Page(content string) *template.Template { return page(content, style, script, "'none'") }

// ServedPage is like Page, with more style and script, for a page that may send
// forms and requests to the server that it came from.
func ServedPage(content, moreStyle, moreScript string) *template.Template {
	return page(content, style+moreStyle, script+moreScript, "'self'")
}

func page(content, style, script, mayReach string) *template.Template {
	style, script = unixLines(style), unixLines(script)
	policy := "default-src 'none'; base-uri 'none'; form-action " + mayReach + "; connect-src " + mayReach +
		"; img-src data:; " +
		"style-src " + hashSource(style) + "; script-src " + hashSource(script)
	t := template.New("page").Funcs(template.FuncMap{
		"policy": func() string { return policy },
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
	})
	return template.Must(t.Parse(unixLines(shell + content)))
}

// unixLines undoes a checkout with CRLF, which browsers drop before they hash.
func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
