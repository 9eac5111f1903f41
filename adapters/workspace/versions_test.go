package workspace_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rigdeck/rigdeck/adapters/workspace"
	"github.com/rigdeck/rigdeck/core/identity"
	"github.com/rigdeck/rigdeck/core/loop"
)

// caller is a loop that makes calls, one reply after another.
type caller struct {
	*fixture
	request loop.ToolRequest
}

func (f *fixture) loop(id identity.LoopID) *caller {
	return &caller{f, loop.ToolRequest{Loop: id, LoopBegan: time.Now().Add(time.Hour), Reply: 1}}
}

func (c *caller) nextReply() *caller {
	c.request.Reply++
	return c
}

// does makes a call, which must fail with that reason or, with none, succeed.
func (c *caller) does(tool string, a args, reason string) *caller {
	c.t.Helper()
	c.request.Arguments = encode(a)
	_, err := c.Tool(tool).Call(c.t.Context(), c.request)
	if (err == nil) != (reason == "") || err != nil && !strings.Contains(err.Error(), reason) {
		c.t.Errorf("%s %s: got %v, want %q", tool, encode(a), err, reason)
	}
	c.request.Preview = ""
	return c
}

func (c *caller) approved(preview string) *caller {
	c.request.Preview = preview
	return c
}

var readA = args{"path": "a"}

func writeA(content string) args { return args{"path": "a", "content": content} }

func editA(old, replacement string) args {
	return args{"path": "a", "old_text": old, "new_text": replacement}
}

const sinceRead, sinceShown = "changed since you last read it", "changed since this call was shown"

func TestAWriteErasesNoChangeThatItsLoopHasNotRead(t *testing.T) {
	f := open(t, workspace.Config{}, files{"a": "one\ntwo\n"})
	first, second := f.loop("first").does("read_file", readA, ""), f.loop("second").does("read_file", readA, "")
	first.nextReply().does("write_file", writeA("one\n2\n"), "").does("write_file", writeA("one\nII\n"), "")
	second.nextReply().does("write_file", writeA("mine"), sinceRead)
	// None of these shows the model the whole file before it writes.
	second.nextReply().does("edit_file", editA("one", "1"), "").nextReply().does("write_file", writeA("mine"), sinceRead)
	second.nextReply().does("read_file", args{"path": "a", "offset": 2}, "").nextReply().does("write_file", writeA("mine"), sinceRead)
	second.nextReply().does("read_file", readA, "").does("write_file", writeA("mine"), sinceRead)
	f.holds("a", "1\nII\n")
	second.nextReply().does("edit_file", editA("1", "I"), "").nextReply().does("write_file", writeA("mine"), "")

	must(t, os.Remove(f.path("a")))
	second.nextReply().does("write_file", writeA("back"), sinceRead).does("read_file", readA, `"a": `)
	second.nextReply().does("write_file", writeA("back"), "")
}

func TestAnUnreadFileIsReplacedOnlyIfItIsOlderThanTheLoop(t *testing.T) {
	f := open(t, workspace.Config{}, files{"a": "the user's"})
	old := f.loop("old")
	old.request.LoopBegan = time.Now().Add(-time.Hour)
	old.does("write_file", writeA("mine"), "changed since you began")
	f.loop("young").does("write_file", writeA("mine"), "")
}

func TestAnApprovalHoldsOnlyForTheFileThatWasShown(t *testing.T) {
	long := "one\n" + strings.Repeat("\n", 20)
	f := open(t, workspace.Config{}, nil)
	preview := func(tool string, a args) string { return loop.Preview(f.Tool(tool), encode(a)) }
	c, creating := f.loop("solo"), preview("write_file", writeA("new"))
	f.put("a", long)
	c.approved(creating).does("write_file", writeA("new"), sinceShown)
	editing := preview("edit_file", editA("one", "two"))
	f.put("a", long+"far from the diff")
	c.nextReply().approved(editing).does("edit_file", editA("one", "two"), sinceShown)

	first, second := preview("edit_file", editA("one", "two")), preview("edit_file", editA("two", "three"))
	c.nextReply().approved(first).does("edit_file", editA("one", "two"), "").approved(second).does("edit_file", editA("two", "three"), "")
	f.holds("a", "three"+long[3:]+"far from the diff")
}
