// Command rigdeck is a terminal workbench for scoped delegation between LLM agents.
package main

import (
	"os"

	"github.com/rigdeck/rigdeck/cmd"
	"github.com/rigdeck/rigdeck/internal/quietterm"
)

func main() {
	quietterm.Restore()
	os.Exit(cmd.Main(os.Args[1:]))
}
