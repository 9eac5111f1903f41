package rigfile

import (
	"bytes"
	"fmt"
	"testing"
)

// grown repeats a line, whose verbs take its number and the next, up to a size.
func grown(start, line, end string, size int) []byte {
	source := bytes.NewBufferString(start)
	i := 1
	for ; source.Len() < size; i++ {
		fmt.Fprintf(source, line, i, i+1)
	}
	return bytes.ReplaceAll(append(source.Bytes(), end...), []byte("LAST"), fmt.Append(nil, i))
}

func eachLargeFile(b *testing.B, run func(b *testing.B, source []byte)) {
	for _, file := range []struct{ name, start, line, end string }{
		{"steps", head + "steps:\n", "  - start: {agent: worker, message: Part %d}\n    expect: {text: Done %d}\n", ""},
		{"script", head + "script:\n", "  planner/worker.%d: [{say: Part %d is done., after: 2s, tokens: 900}]\n", ""},
		{"loops", "primers: [a1]\nloops:\n", "  a%d: {tools: [read_file], delegates: [a%d]}\n", "  aLAST: {}\n"},
		{"text", head + "description: |\n", "  Line %d of one long text, which line %d goes on with.\n", ""},
		{"json", `{"rig": {"primers": "a", "loops": {"a": {}}}, "steps": [`, `{"submit": "Part %d", "expect": {"text": "Done %d"}},`, `{"settle": true}]}`},
	} {
		for _, megabytes := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dMB", file.name, megabytes), func(b *testing.B) {
				source := grown(file.start, file.line, file.end, megabytes<<20)
				b.SetBytes(int64(len(source)))
				b.ReportAllocs()
				run(b, source)
			})
		}
	}
}

func BenchmarkParse(b *testing.B) {
	eachLargeFile(b, func(b *testing.B, source []byte) {
		for b.Loop() {
			if _, err := Parse("f.yaml", source); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	eachLargeFile(b, func(b *testing.B, source []byte) {
		s := mustParse(b, string(source))
		for b.Loop() {
			Write(s)
		}
	})
}
