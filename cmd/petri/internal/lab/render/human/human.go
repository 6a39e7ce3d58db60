// Package human formats measurements for reading, to three significant digits.
package human

import (
	"fmt"
	"math"
	"strconv"
)

// Number has no exponent and keeps every digit before the point.
func Number(x float64) string {
	switch size := math.Abs(x); {
	case size >= 99.95 || size == 0:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case size >= 9.995:
		return strconv.FormatFloat(x, 'f', 1, 64)
	case size >= 0.1:
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return strconv.FormatFloat(x, 'f', 3, 64)
}

// Time formats nanoseconds.
func Time(ns float64) string { return scale(ns, 1000, "ns", "µs", "ms", "s") }

// Bytes formats a size.
func Bytes(n float64) string {
	if math.Abs(n) < 999.5 {
		return fmt.Sprintf("%.0f B", n)
	}
	return scale(n, 1024, "B", "KiB", "MiB", "GiB")
}

func scale(x, step float64, units ...string) string {
	for len(units) > 1 && math.Abs(x) >= 999.5 {
		x, units = x/step, units[1:]
	}
	return Number(x) + " " + units[0]
}

// Count puts a regular noun after a number.
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Percent formats a fraction in whole percent, or in tenths below one.
func Percent(fraction float64) string {
	if math.Abs(fraction) < 0.0095 {
		return fmt.Sprintf("%.1f%%", 100*fraction)
	}
	return fmt.Sprintf("%.0f%%", 100*fraction)
}

// Change formats a percentage with its sign.
func Change(percent float64) string {
	switch size := math.Abs(percent); {
	case math.IsInf(size, 0):
		return fmt.Sprintf("%+.0f", percent)[:1] + "∞"
	case size >= 99.95:
		return fmt.Sprintf("%+.0f%%", percent)
	case size < 0.05 && size > 0:
		return fmt.Sprintf("%+.1g%%", percent)
	}
	return fmt.Sprintf("%+.1f%%", percent)
}
