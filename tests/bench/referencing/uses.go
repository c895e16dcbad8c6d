// Lists the definitions and uses in the Go module of the current folder, in the form that listing.py reads.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"strings"
)

var positions = token.NewFileSet()

// A folder's files are parsed once, so a definition has one position with and without the tests.
type folder struct {
	sources, tests, outsideTests []*ast.File
	checked                      *types.Package
}

type module struct {
	folders  map[string]*folder
	standard types.Importer
	info     *types.Info
}

// Import fails for other modules. The checker goes on without them.
func (m *module) Import(name string) (*types.Package, error) {
	if own := m.folders[name]; own != nil {
		if own.checked == nil {
			own.checked = m.check(name, own.sources)
		}
		return own.checked, nil
	}
	if strings.Contains(name, ".") {
		return nil, fs.ErrNotExist
	}
	return m.standard.Import(name)
}

func (m *module) check(name string, files []*ast.File) *types.Package {
	config := types.Config{Importer: m, Error: func(error) {}}
	checked, _ := config.Check(name, positions, files, m.info)
	return checked
}

func parse(dir string, names []string) (files []*ast.File) {
	for _, name := range names {
		file, err := parser.ParseFile(positions, path.Join(dir, name), nil, 0)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("file\t%s\n", path.Join(dir, name))
		files = append(files, file)
	}
	return files
}

func kindOf(object types.Object) string {
	isGlobal := object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
	switch object := object.(type) {
	case *types.Func:
		if object.Type().(*types.Signature).Recv() != nil {
			return "method"
		}
		return "function"
	case *types.TypeName:
		if _, isParameter := object.Type().(*types.TypeParam); !isParameter {
			return "type"
		}
	case *types.Var:
		if object.IsField() && !object.Embedded() {
			return "field"
		}
	}
	if isGlobal {
		return "constant"
	}
	return ""
}

func main() {
	build.Default.CgoEnabled = false
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	m := &module{map[string]*folder{}, importer.ForCompiler(positions, "source", nil), info}
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			found, _ := build.ImportDir(dir, 0) // A folder without Go files gives empty lists.
			m.folders[path.Join(os.Args[1], dir)] = &folder{
				sources:      parse(dir, found.GoFiles),
				tests:        parse(dir, found.TestGoFiles),
				outsideTests: parse(dir, found.XTestGoFiles),
			}
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	for name, own := range m.folders {
		m.check(name, append(append([]*ast.File{}, own.sources...), own.tests...))
		m.check(name+"_test", own.outsideTests)
	}
	for name, object := range info.Defs {
		if at := positions.Position(name.Pos()); object != nil && kindOf(object) != "" {
			fmt.Printf("definition\t%s\t%d\t%d\t%s\t%s\n", at.Filename, at.Line, name.Pos(), name.Name, kindOf(object))
		}
	}
	for name, object := range info.Uses {
		at := positions.Position(name.Pos())
		fmt.Printf("use\t%s\t%d\t%d\n", at.Filename, at.Line, object.Pos())
	}
}
