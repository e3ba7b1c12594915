package planner

import (
	"go/ast"
	"go/constant"
	"slices"
	"testing"

	"golang.org/x/tools/go/packages"
)

// The codec's own test lists its verdicts, as calls such as asKey[T](t, path, why).
func TestUnsaveableAgreesWithTheCodec(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Tests: true}, "../runtime/internal/codec")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("loading the codec's tests:", err)
	}
	tests := loaded[slices.IndexFunc(loaded, func(p *packages.Package) bool { return p.Name == "codec_test" })]
	verdicts := 0
	for _, file := range tests.Syntax {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			index, ok := call.Fun.(*ast.IndexExpr)
			if !ok {
				continue
			}
			if name, ok := index.X.(*ast.Ident); ok && (name.Name == "asValue" || name.Name == "asKey") {
				text := func(i int) string { return constant.StringVal(tests.TypesInfo.Types[call.Args[i]].Value) }
				if path, why := unsaveable(tests.TypesInfo.TypeOf(index.Index), name.Name == "asKey"); path != text(1) || why != text(2) {
					t.Errorf("%s: the planner says %q, %q", tests.Fset.Position(call.Pos()), path, why)
				}
				verdicts++
			}
		}
	}
	if verdicts == 0 {
		t.Fatal("the codec's tests have no verdicts")
	}
}
