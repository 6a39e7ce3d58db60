package extras

import (
	"path"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/verify/worker"
	"example.com/petri/cmd/petri/internal/lab/verify/worker/host"
)

// Some types of the standard library are made by the outside world, and by no function of their package.
// These stand in for that, in memory. A worker gets one only if it needs it, since they are slow to link.

// A helper is a function of the same name in the worker and in a test.
type helper struct {
	source, imports string
	likes           map[int]string
}

const headerName = `Accept|Origin|Content-Type|[A-Z][a-z]+(-[A-Z][a-z]+)+`

var inMemory = map[string]helper{
	"net/http.Request": {
		source: `func petriRequest(method, target, body, key1, value1, key2, value2, key3, value3 string) *http.Request {
	r := httptest.NewRequest("GET", "/", strings.NewReader(body))
	if method != "" {
		r.Method = method
	}
	r.RequestURI = "/" + strings.TrimPrefix(target, "/")
	r.URL.Path, r.URL.RawQuery, _ = strings.Cut(r.RequestURI, "?")
	for _, header := range [][2]string{{key1, value1}, {key2, value2}, {key3, value3}} {
		if header[0] != "" {
			r.Header.Add(header[0], header[1])
		}
	}
	return r
}`,
		imports: "net/http net/http/httptest strings",
		likes:   map[int]string{0: "GET|GET|POST|PUT|DELETE|HEAD|OPTIONS", 1: `/|/\S+`, 3: headerName, 5: headerName, 7: headerName},
	},
	"net/http.ResponseWriter": {
		source:  "func petriRecorder() *httptest.ResponseRecorder { return httptest.NewRecorder() }",
		imports: "net/http/httptest",
	},
	"io/fs.FS": {
		source: `func petriFiles(name1, text1, name2, text2 string) fs.FS {
	return fstest.MapFS{name1: {Data: []byte(text1)}, name2: {Data: []byte(text2)}}
}`,
		imports: "io/fs testing/fstest",
		likes:   map[int]string{0: fileName, 2: fileName},
	},
}

const fileName = `a|a/b|[\w/-]+\.\w+`

func (h helper) extra() host.Extra {
	name, rest, _ := strings.Cut(strings.TrimPrefix(h.source, "func "), "(")
	parameters, _, _ := strings.Cut(rest, ")")
	places := strings.Repeat("%s, ", len(strings.FieldsFunc(parameters, func(r rune) bool { return r == ',' })))
	e := host.Extra{Value: name, Declarations: h.source, Imports: map[string]string{}}
	e.Func = worker.Func{
		Role: worker.Helper, Name: name + "(" + strings.TrimSuffix(places, ", ") + ")", Import: strings.Fields(h.imports), Source: h.source, Likes: h.likes,
	}
	for _, imported := range e.Import {
		e.Imports[imported] = path.Base(imported)
	}
	return e
}
