package rules

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// standardMethod matches methods that an interface of the standard library documents.
var standardMethod = lazyregexp.New(`^(String|GoString|Format|Error|Unwrap|Is|As|Len|Less|Swap|Push|Pop|` +
	`Read|Write|Close|Seek|ServeHTTP|RoundTrip|Scan|Value|(Unm|M)arshal\w+)$`)

func goExports(f *source.File) []export {
	var exports []export
	add := func(id *ast.Ident, name, kind string, isDocumented bool) {
		if id.IsExported() && ast.IsExported(name) {
			exports = append(exports,
				export{name, kind, f, f.Positions.PositionFor(id.Pos(), false).Line, isDocumented})
		}
	}
	for _, decl := range f.Syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			name, hasDoc := decl.Name.Name, decl.Doc.Text() != ""
			if decl.Recv.NumFields() == 0 {
				add(decl.Name, name, function, hasDoc)
				continue
			}
			receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*"), "[")
			add(decl.Name, receiver+"."+name, method, hasDoc || standardMethod.MatchString(name))
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					add(spec.Name, spec.Name.Name, typeName, decl.Doc.Text()+spec.Doc.Text()+spec.Comment.Text() != "")
				}
			}
		}
	}
	return exports
}
