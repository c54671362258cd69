// Pages every .list, and narrows the .group lists by the #filters.
"use strict";

const STEP = 100; // Entries that one press of "Show more" adds.
const OPENED = 3; // A search unfolds its first few entries in each group.
const SEARCHED = ".name, .place, .label, .tag, .note, .text";
const byId = id => document.getElementById(id);
const fold = text => text.normalize("NFKC").toLowerCase();

// A List shows the first few of its matching entries. The others arrive in a
// <template>, which loads three times as fast as hidden elements do.
class List {
  constructor(root) {
    this.root = root;
    this.box = root.querySelector(".entries");
    this.entries = [...this.box.children, ...root.querySelector("template").content.children];
    this.matches = this.entries;
    this.pageSize = this.box.children.length;
    this.startsOpen = root.open;
    this.unfolded = [];
    this.button = root.querySelector(".more");
    this.button.addEventListener("click", () => this.showMore());
    this.show(this.pageSize);
  }

  show(count) {
    this.shown = this.matches.slice(0, count);
    this.box.replaceChildren(...this.shown);
    const left = this.matches.length - this.shown.length;
    this.button.hidden = left === 0;
    this.button.textContent = left > STEP ? `Show ${STEP} more of ${left}` : `Show ${left} more`;
  }

  // The keyboard carries on from the first new entry.
  showMore() {
    const next = this.matches[this.shown.length];
    this.show(this.shown.length + STEP);
    const target = next.querySelector("summary") ?? Object.assign(next, { tabIndex: -1 });
    target.focus();
    highlight();
  }

  // What a search unfolded is folded again by the next.
  unfold(count) {
    for (const entry of this.unfolded) entry.open = false;
    this.unfolded = this.shown.slice(0, count).filter(entry => !entry.open);
    for (const entry of this.unfolded) entry.open = true;
  }

  narrow(accepts, filtering) {
    this.matches = this.entries.filter(accepts);
    this.show(this.pageSize);
    this.root.hidden = this.matches.length === 0;
    this.root.open = filtering || this.startsOpen;
    this.root.querySelector(".count").textContent = (filtering ? `${this.matches.length} of ` : "") + this.entries.length;
  }
}

// What an entry is found by is read from the page on first use.
const known = new Map();
function facts(entry) {
  if (!known.has(entry)) {
    const texts = selector => Array.from(entry.querySelectorAll(selector), node => node.textContent);
    known.set(entry, { tags: texts(".tag"), text: fold(texts(SEARCHED).join("\n")) });
  }
  return known.get(entry);
}

const searchWords = () => fold(byId("search")?.value ?? "").split(/\s+/).filter(Boolean);

// Marks the words of the search, so that they can be seen in a long answer.
function highlight() {
  const MOST = 2000;
  const words = searchWords().map(word => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(words.join("|"), "giu");
  const ranges = [];
  for (const element of words.length ? document.querySelectorAll(`.entry :is(${SEARCHED})`) : []) {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let node; ranges.length < MOST && (node = texts.nextNode()); ) {
      for (const { 0: word, index } of node.data.matchAll(pattern)) {
        ranges.push(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + word.length }));
      }
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges.slice(0, MOST)));
}

function filter(groups) {
  const words = searchWords();
  const [group, status, tag] = ["group", "status", "tag"].map(id => byId(id)?.value);
  const filtering = Boolean(words.length || group || status || tag);
  const accepts = entry =>
    (!status || entry.dataset.status === status) &&
    (!tag || facts(entry).tags.includes(tag)) &&
    words.every(word => facts(entry).text.includes(word));
  for (const list of groups) {
    list.narrow(!group || list.root.dataset.group === group ? accepts : () => false, filtering);
    list.unfold(words.length ? OPENED : 0);
  }
  highlight();
  const found = groups.filter(list => list.matches.length).map(list => `${list.root.dataset.group}: ${list.matches.length}`);
  byId("found").textContent = filtering ? found.join(" · ") || "Nothing matches." : "";
  document.body.classList.toggle("filtering", filtering);
}

const listsIn = parent => Array.from(parent.querySelectorAll(".list"), root => new List(root));
const lists = listsIn(document);
const filters = byId("filters");
if (filters) {
  const groups = lists.filter(list => list.root.matches(".group"));
  const clear = () => {
    for (const control of filters.querySelectorAll("input, select")) control.value = "";
    filter(groups);
    byId("search").focus();
  };
  filters.hidden = false;
  filters.addEventListener("input", () => filter(groups));
  byId("clear").addEventListener("click", clear);
  document.addEventListener("keydown", event => {
    if (event.key === "Escape" && filters.contains(event.target)) clear();
    if (event.key === "/" && !event.target.matches("input, select, textarea") && !event.metaKey && !event.ctrlKey) {
      event.preventDefault();
      byId("search").focus();
    }
  });
}
