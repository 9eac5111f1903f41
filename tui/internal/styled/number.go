package styled

import (
	"fmt"
	"strconv"
	"time"
)

// Count returns a number in at most five columns. It never rounds up, so what is
// below a limit does not read as at it.
func Count[N int | int64](n N) string {
	if n < 10_000 {
		return strconv.Itoa(int(n))
	}
	tenths, units := int64(n)/100, "kMGTPE"
	for tenths >= 10_000 {
		tenths, units = tenths/1000, units[1:]
	}
	if tenths >= 1000 || tenths%10 == 0 {
		return fmt.Sprintf("%d%c", tenths/10, units[0])
	}
	return fmt.Sprintf("%d.%d%c", tenths/10, tenths%10, units[0])
}

// Lapse returns a length of time in about five columns.
func Lapse(d time.Duration) string {
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d.%ds", d/time.Second, d%time.Second/(100*time.Millisecond))
	case d < time.Hour:
		return fmt.Sprintf("%dm%02d", d/time.Minute, d%time.Minute/time.Second)
	case d < 100*time.Hour:
		return fmt.Sprintf("%dh%02d", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}
