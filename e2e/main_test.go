// Package e2e_test runs the real binary as a user would.
package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rigdeck/rigdeck/internal/mcptest"
)

// rigdeck is the path of the binary under test.
var rigdeck string

func TestMain(m *testing.M) {
	mcptest.ServeIfAsked()
	dir, err := os.MkdirTemp("", "rigdeck-e2e")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if output, err := exec.Command("go", "build", "-o", dir+string(filepath.Separator), "..").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, output))
	}
	rigdeck = filepath.Join(dir, "rigdeck")
	m.Run()
}

// TestScripts runs testdata/script. Beside testscript's own commands, a script has
//
//	exits N rigdeck ARGS...   run it, and want that exit status
//	capture NAME              set the variable to the last stdout, trimmed
//	newest NAME               set the variable to the id of the newest session
//
// Its store is $WORK/store, and $SCENARIOS is the folder of the shipped examples.
func TestScripts(t *testing.T) {
	scenarios, _ := filepath.Abs("../scenarios")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(rigdeck)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("RIGDECK_STORE", filepath.Join(env.WorkDir, "store"))
			env.Setenv("SCENARIOS", scenarios)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(exitStatus(ts.Exec(args[1], args[2:]...))); got != args[0] {
					ts.Fatalf("exit status %s, wanted %s", got, args[0])
				}
			},
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], string(bytes.TrimSpace([]byte(ts.ReadFile("stdout")))))
			},
			"newest": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(ts.Exec("rigdeck", "sessions", "list", "--json"))
				var sessions []struct{ ID string }
				ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &sessions))
				ts.Setenv(args[0], sessions[0].ID)
			},
		},
	})
}
