package golden_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/sebdah/goldie/v2"

	"github.com/rigdeck/rigdeck/persist"
	"github.com/rigdeck/rigdeck/scenarios"
	"github.com/rigdeck/rigdeck/tui"
)

const screenRig = `primers: [planner]
limits: {quota: 2}
loops:
  planner:
    instructions: Split the job.
    delegates: [worker, 审查员]
    delegation: managed
    authority: {exec: deny}
  worker:
    description: Does one part.
    tools: [read_file, write_file, shell]
    tokens: 5000
    modes: {review: {tools: [read_file]}}
  审查员: {description: Reviews 🔍 the parts., delegates: [worker]}
`

// Each screen is reached from home by its keys, which commas part. The key "wait"
// lets a minute pass.
const (
	toRefusal = "enter,r,r,"
	toRig     = "team.yaml,enter,"
	toAsking  = toRig + "s,right,enter,检查 🔍 it,enter,s,enter,Write the notes,enter,G,m,right,right,tab,down,enter," + `{"path":"NOTES.md"},enter,`
)

var screens = map[string]string{
	"home":      "enter,o",
	"overview":  toRefusal,
	"passed":    "enter,wait",
	"folded":    toRefusal + "h",
	"filtered":  toRefusal + "/,reviewer",
	"loop":      toRefusal + "2",
	"messages":  toRefusal + "3,k",
	"refusals":  toRefusal + "4",
	"timeline":  "enter,wait,5",
	"log":       toRefusal + "6,k",
	"rig":       toRig + "7",
	"steps":     "enter,wait,8",
	"past":      toRefusal + "[,[,[",
	"help":      toRig + "?",
	"start":     toRig + "s,enter,Draft the notes",
	"model":     toRig + "t,Plan the release,enter,m,right",
	"asking":    toAsking,
	"approval":  toAsking + "a",
	"fork":      toRefusal + "[,f,tab,4",
	"compare":   toRefusal + "[,f,tab,4,enter,.,c,enter",
	"save":      toRefusal + "W",
	"bad-file":  "broken.yaml,enter",
	"operating": toRig,
}

func TestScreens(t *testing.T) {
	fixtures, err := filepath.Abs("screens")
	if err != nil {
		t.Fatal(err)
	}
	golden := goldie.New(t, goldie.WithFixtureDir(fixtures))
	around := surroundings(t)
	sessionID := regexp.MustCompile(`\b[0-9a-f]{12}\b`)
	for name, keys := range screens {
		for _, size := range [][2]int{{80, 24}, {160, 48}} {
			name := fmt.Sprintf("%s-%dx%d", name, size[0], size[1])
			t.Run(name, func(t *testing.T) {
				screen := tui.NewHeadless(t.Context(), tui.Config{Store: persist.Memory()}, around, size[0], size[1])
				for key := range strings.SplitSeq(strings.TrimSuffix(keys, ","), ",") {
					if key == "wait" {
						screen.Wait(time.Minute)
					} else {
						screen.Press(key)
					}
				}
				var text strings.Builder
				for line := range strings.Lines(sessionID.ReplaceAllString(ansi.Strip(screen.View()), "(session id)")) {
					text.WriteString(strings.TrimRight(line, " \n") + "\n")
				}
				golden.Assert(t, name, []byte(text.String()))
				if err := screen.Close(); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

// surroundings moves to a folder with a rig and a broken file, where the only
// example is the demo.
func surroundings(t *testing.T) tui.Environment {
	demo, err := fs.ReadFile(scenarios.FS, scenarios.Demo)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{
		"team.yaml":   {Data: []byte(screenRig)},
		"broken.yaml": {Data: []byte(strings.Replace(screenRig, "delegation:", "delegaton:", 1))},
	}); err != nil {
		t.Fatal(err)
	}
	later := func() time.Time { return time.Now().Add(150 * time.Minute) }
	return tui.Environment{Examples: fstest.MapFS{scenarios.Demo: {Data: demo}}, Folder: ".", Now: later}
}
