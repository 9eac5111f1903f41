package files

import (
	"os"
	"strings"
	"testing"
)

func TestTheReferenceNamesEveryKeyAndItsExamplesLoad(t *testing.T) {
	data, err := os.ReadFile("../../docs/files.md")
	if err != nil {
		t.Fatal(err)
	}
	page, check := string(data), schemaCheck(t)
	for _, block := range strings.Split(page, "```yaml")[1:] {
		example, _, _ := strings.Cut(block, "```")
		mustParse(t, example)
		if err := check(example); err != nil {
			t.Error(err)
		}
	}
	for _, r := range append(checkRecords(), expectRecord(), refusalsRecord(), &rigRecord, &limitsRecord, &modelRecord, &serverRecord,
		&loopRecord, &scenarioRecord, &entryRecord, &callRecord, &stepRecord, &startStepRecord, &answerRecord, &restartRecord) {
		for _, name := range r.names() {
			if name != schemaKey.name && !strings.Contains(page, "`"+name) && !strings.Contains(page, "{"+name) {
				t.Errorf("the key %q of %s is not documented", name, r.what)
			}
		}
	}
}
