package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/rigdeck/rigdeck/internal/plain"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// hasTerminal reports whether the workbench can run.
func hasTerminal() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) }

// canAsk reports whether a person can see a question and answer it.
func canAsk() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

// typed yields the lines typed on the terminal, from the first question on.
var typed = sync.OnceValue(func() <-chan string {
	lines := make(chan string, 64)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return lines
})

// confirm asks a yes-or-no question, which may hold foreign text. Where nobody can
// answer, the answer is no. One question may be open at a time.
func (a *app) confirm(ctx context.Context, question string) bool {
	if !canAsk() {
		return false
	}
	// What was typed before a question was shown is no answer to it.
	for len(typed()) > 0 {
		<-typed()
	}
	defer a.curtain.draw()()
	fmt.Fprint(os.Stderr, plain.Block(question), " [y/N] ")
	select {
	case line := <-typed():
		answer := strings.ToLower(strings.TrimSpace(line))
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr, "(withdrawn)")
		return false
	}
}
