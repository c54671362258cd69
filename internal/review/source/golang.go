package source

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// readGo reads the tokens and the syntax tree, and returns the search for functions.
func (l *lexer) readGo(f *File) func() []Function {
	offsets := l.scanGo()
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, f.Path, l.text, parser.ParseComments|parser.SkipObjectResolution)
	if l.isBroken = err != nil; !l.isBroken {
		f.Syntax, f.Positions = syntax, positions
	}
	return func() (functions []Function) {
		tokenAt := func(pos token.Pos) int {
			at, _ := slices.BinarySearch(offsets, int(pos-syntax.FileStart))
			return at
		}
		add := func(name string, pos token.Pos, body *ast.BlockStmt) {
			end := tokenAt(body.Rbrace)
			functions = append(functions, Function{
				Name: name, Start: l.tokens[tokenAt(pos)].Line, End: l.tokens[end].Line,
				BodyStart: tokenAt(body.Lbrace) + 1, BodyEnd: end,
			})
		}
		for _, decl := range syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				add(receiverPrefix(fn)+fn.Name.Name, fn.Name.Pos(), fn.Body)
			}
		}
		return functions
	}
}

// scanGo returns the offset of each token that is not a comment.
func (l *lexer) scanGo() (offsets []int) {
	file := token.NewFileSet().AddFile("", -1, len(l.text))
	var s scanner.Scanner
	s.Init(file, []byte(l.text), nil, scanner.ScanComments)
	for {
		pos, tok, literal := s.Scan()
		if tok == token.EOF {
			return offsets
		}
		if tok == token.ILLEGAL || literal == "\n" {
			continue
		}
		start := file.Offset(pos)
		kind, end := Punct, start+len(literal)
		// The scanner drops carriage returns from comments and raw strings, so
		// their literals do not give their lengths.
		switch {
		case tok == token.COMMENT && strings.HasPrefix(l.text[start:], "//"):
			l.emit(start, piece{kind: Comment, end: l.lineEnd(start)})
			continue
		case tok == token.COMMENT:
			l.emit(start, piece{kind: Comment, end: l.through("*/", start+2)})
			continue
		case l.text[start] == '`':
			kind, end = String, l.through("`", start+1)
		case tok == token.STRING || tok == token.CHAR:
			kind = String
		case tok == token.IDENT || tok.IsKeyword():
			kind = Name
		case tok.IsLiteral():
			kind = Number
		default:
			end = start + len(tok.String())
		}
		p := piece{kind: kind, end: end}
		if kind == String {
			p.from, p.to = start+1, end-1
		}
		l.emit(start, p)
		offsets = append(offsets, start)
	}
}

// receiverPrefix returns "T." for a method of T, *T or T[K].
func receiverPrefix(fn *ast.FuncDecl) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	for node := range ast.Preorder(fn.Recv.List[0].Type) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name + "."
		}
	}
	return ""
}
