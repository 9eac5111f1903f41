package cmd

import (
	"github.com/spf13/cobra"

	"github.com/rigdeck/rigdeck/rigfile"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of rig and scenario files, for editors",
		Example: "  rigdeck schema > rigdeck.schema.json\n" +
			"  # then, as a file's first line:  # yaml-language-server: $schema=rigdeck.schema.json",
		Args: takes(cobra.NoArgs),
		Run:  func(*cobra.Command, []string) { a.printText(string(rigfile.Schema())) },
	}
}
