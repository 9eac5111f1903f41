// Package scenarios holds the shipped examples. They are embedded, so the
// workbench has them wherever it is installed.
package scenarios

import "embed"

// FS holds the example scenarios and rigs. Each scenario's description says in a
// line what it shows.
//
//go:embed *.yaml
var FS embed.FS

// Demo is the file in FS that the workbench offers first.
const Demo = "demo.yaml"
