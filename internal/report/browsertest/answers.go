package browsertest

import (
	"strconv"
	"strings"
)

// Answers are hard to show, and go by the id of their case.
var Answers = map[string]string{
	"arabic": "\u200fمرحبا بك!\nOne line in English.",
	"lines":  "First\n\tSecond\n\nFourth",
	"empty":  "",
	"long":   strings.Repeat("Thanks for asking. ", 400) + "Zanzibar. " + strings.Repeat("Anything else? ", 400),
}

// ExpectAnswers checks a report in which a case fails with each of [Answers].
// It goes by where the browser puts the letters.
func (tab *Tab) ExpectAnswers() {
	tab.t.Helper()
	tab.Eval(`window.answer = id => {
		const entry = [...document.querySelectorAll(".entry")].find(e => e.querySelector(".name").textContent == id)
		entry.open = true
		return [...entry.querySelectorAll(".text")].at(-1)
	}`)
	tab.Eval(`window.boxOf = (id, text) => {
		const nodes = document.createTreeWalker(answer(id), NodeFilter.SHOW_TEXT), range = new Range()
		while (!nodes.nextNode().data.includes(text));
		const start = nodes.currentNode.data.indexOf(text)
		range.setStart(nodes.currentNode, start)
		range.setEnd(nodes.currentNode, start + text.length)
		return range.getBoundingClientRect()
	}`)
	tab.Press("/zanzibar")
	tab.Expect(Visible(".entry[open] .name"), "long")
	tab.Expect(`[...CSS.highlights.get("found")].map(r => r.startContainer.data.slice(r.startOffset, r.endOffset))`,
		"Zanzibar")
	tab.Click("#clear")

	for _, id := range []string{"arabic", "lines", "long"} {
		tab.Expect("answer("+strconv.Quote(id)+").textContent", Answers[id])
	}
	tab.Expect(`answer("empty").innerText`, "(empty)")
	for _, truth := range []string{
		`answer("arabic").getBoundingClientRect().right - boxOf("arabic", "مرحبا").right < 20`,
		`boxOf("arabic", "!").left < boxOf("arabic", "بك").left`,
		`boxOf("arabic", "One").left - answer("arabic").getBoundingClientRect().left < 20`,
		`boxOf("lines", "Second").top > boxOf("lines", "First").top`,
		`boxOf("lines", "Second").left > boxOf("lines", "First").left + 20`,
		`boxOf("lines", "Fourth").top - boxOf("lines", "Second").bottom > boxOf("lines", "Second").height`,
	} {
		tab.Expect(truth, "true")
	}
}
