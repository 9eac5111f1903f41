package styled_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/rigdeck/rigdeck/tui/internal/styled"
)

func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true") }

func TestFiguresAreShortAndNeverRoundUp(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 9999: "9999", 39_999: "39.9k", 40_000: "40k", 999_999: "999k", 1_250_000: "1.2M", 1<<63 - 1: "9.2E"} {
		if got := styled.Count(n); got != want {
			t.Errorf("%d is %s, wanted %s", n, got, want)
		}
	}
	for d, want := range map[time.Duration]string{59999 * time.Millisecond: "59.9s", 61 * time.Second: "1m01", 90 * time.Minute: "1h30", 240 * time.Hour: "10d"} {
		if got := styled.Lapse(d); got != want {
			t.Errorf("%s is %s, wanted %s", d, got, want)
		}
	}
}

func TestScrollingEitherWayShowsEveryCharacterOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Runs this long cross segments with and without a place to break.
		var text strings.Builder
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "字", "ab ", "a-b", "c\r\n", "😀"}), 1, 5).Draw(t, "pieces") {
			text.WriteString(strings.Repeat(piece, rapid.IntRange(1, 1500).Draw(t, "times")))
		}
		doc, size := styled.Blocks(styled.Block{Text: text.String()}), styled.Size{Width: rapid.IntRange(60, 120).Draw(t, "width"), Height: 1 << 20}
		all, _ := new(styled.Scroll).View(doc, size)
		size.Height = len(all)
		shown := ansi.Strip(styled.Render(all, size))
		if squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }; squeeze(shown) != squeeze(text.String()) {
			t.Fatalf("the rows are\n%s", shown)
		}
		var fromEnd styled.Scroll
		up := rapid.IntRange(0, len(all)-1).Draw(t, "up")
		fromEnd.Move(styled.Far)
		fromEnd.Move(-up)
		if rows, _ := fromEnd.View(doc, styled.Size{Width: size.Width, Height: 1}); !slices.Equal(rows[0], all[len(all)-1-up]) {
			t.Fatalf("%d rows from the end is %v, wanted %v", up, rows[0], all[len(all)-1-up])
		}
	})
}
