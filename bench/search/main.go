// Command search times search_files beside ripgrep, on the folder that is its argument
// or else on Go's own source tree.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/rigdeck/rigdeck/adapters/workspace"
	"github.com/rigdeck/rigdeck/core/loop"
)

// patterns have few matches or none, so that both programs read the whole tree.
var patterns = []string{
	`loadSettingsFrom`, `(?i)frobnicate|quuxify`, `(?i)xyzzy`, `func \w+Gizmo\(`, `\bTODO\(nobody\)`, `[A-Z]{3}-\d{4}-[a-z]{6}`, `^\s*class \w+Widget`,
}

func main() {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		log.Fatal(err)
	}
	dir := strings.TrimSpace(string(goroot))
	if len(os.Args) > 1 {
		dir = os.Args[1]
	}
	files, err := workspace.Open(workspace.Config{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-28s %10s %10s  ratio (target: at most 4)\n", "pattern", "rigdeck", "ripgrep")
	for _, pattern := range patterns {
		arguments, _ := json.Marshal(map[string]string{"pattern": pattern}) // strings always encode
		ours := median(func() error {
			_, err := files.Tool("search_files").Call(context.Background(), loop.ToolRequest{Arguments: arguments})
			return err
		})
		theirs := median(func() error {
			const noMatch = 1
			ripgrep := exec.Command("rg", "--hidden", "--no-require-git", "--line-number", pattern, dir)
			if _, err := ripgrep.Output(); err != nil && ripgrep.ProcessState.ExitCode() != noMatch {
				return err
			}
			return nil
		})
		fmt.Printf("%-28s %10s %10s  %.1f\n", pattern, ours.Round(time.Millisecond), theirs.Round(time.Millisecond), ours.Seconds()/theirs.Seconds())
	}
}

func median(run func() error) time.Duration {
	times := make([]time.Duration, 7)
	for i := range times {
		began := time.Now()
		if err := run(); err != nil {
			log.Fatal(err)
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return times[len(times)/2]
}
