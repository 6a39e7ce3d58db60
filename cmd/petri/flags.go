package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/petri/cmd/petri/internal/lab/system/lazy"
	"example.com/petri/cmd/petri/internal/puzzles"
)

// A count is a flag that reads 10000000, 10_000_000 and 1e7. A value too large
// for an int64 becomes the largest, so that the limit refuses it by name.
type count int64

var countSyntax = lazy.Compile(`^\d+(_\d+)*(\.\d+)?([eE]\+?\d{1,3})?$`)

func (c *count) Set(text string) error {
	if !countSyntax.MatchString(text) {
		return errors.New("expected a whole number from 0, such as 10000000, 10_000_000 or 1e7")
	}
	value, _ := new(big.Rat).SetString(strings.ReplaceAll(text, "_", "")) // a float would round 10^18 - 1
	if !value.IsInt() {
		return errors.New("expected a whole number")
	}
	*c = math.MaxInt64
	if value.Num().IsInt64() {
		*c = count(value.Num().Int64())
	}
	return nil
}

func (c *count) String() string { return fmt.Sprint(int64(*c)) }
func (c *count) Type() string   { return "count" }

// atMost refuses a flag's value that is past a limit.
func (c count) atMost(flag string, limit int64, name string) error {
	if int64(c) > limit {
		return fmt.Errorf("--%s is over the limit of %s", flag, name)
	}
	return nil
}

// A byteSize is a flag that reads 1GiB, 512M and plain bytes.
type byteSize int64

var sizeSyntax = lazy.Compile(`(?i)^(\d{1,15}(?:\.\d+)?(?:e\d{1,2})?) ?(?:([kmgt])i?)?b?$`)

func (s *byteSize) Set(text string) error {
	match := sizeSyntax.FindStringSubmatch(strings.ReplaceAll(text, "_", ""))
	var size float64
	if match != nil {
		fmt.Sscan(match[1], &size) // the pattern has checked it
		if match[2] != "" {
			size *= math.Pow(1024, float64(1+strings.Index("kmgt", strings.ToLower(match[2]))))
		}
	}
	if size < 1 || size > 1<<60 {
		return errors.New("expected a size such as 512MiB or 2GiB")
	}
	*s = byteSize(size)
	return nil
}

func (s *byteSize) String() string { return fmt.Sprintf("%dMiB", *s>>20) }
func (s *byteSize) Type() string   { return "size" }

// simulationFlags are shared by solve, virus and combat.
type simulationFlags struct {
	output
	engine  string
	timeout time.Duration
}

func (f *simulationFlags) register(cmd *cobra.Command, list ...*puzzles.Puzzle) {
	f.output.register(cmd)
	cmd.Flags().StringVar(&f.engine, "engine", "", "engine to use (default: the fastest that can take the problem)")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0, "give up after this long, such as 30s")
	complete(cmd, "engine", puzzles.List(list).EngineNames()...)
}

// checkEngine accepts no engine, or one of the puzzles'.
func (f *simulationFlags) checkEngine(list ...*puzzles.Puzzle) error {
	if f.engine == "" {
		return nil
	}
	return checkChoice("engine", f.engine, puzzles.List(list).EngineNames())
}

func checkTimeout(timeout time.Duration) error {
	if timeout < 0 {
		return usagef("--timeout %s is negative", timeout)
	}
	return nil
}

// limit runs a command's work under --timeout.
func (f *simulationFlags) limit(ctx context.Context, work func(context.Context) error) error {
	if f.timeout <= 0 {
		err := checkTimeout(f.timeout)
		if err != nil {
			return err
		}
		return work(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	err := promptly(ctx, 300*time.Millisecond, func() error { return work(ctx) })
	if errors.Is(err, context.DeadlineExceeded) {
		// An error that wraps the deadline adds what was done by then.
		_, progress, _ := strings.Cut(err.Error(), context.DeadlineExceeded.Error())
		return fmt.Errorf("timed out after %s (--timeout)%s", f.timeout, progress)
	}
	return err
}

func checkChoice(what, name string, valid []string) error {
	if !slices.Contains(valid, name) {
		return usagef("unknown %s %q; choose from %s", what, name, strings.Join(valid, ", "))
	}
	return nil
}

// imageFormat returns the extension of --image, which must be one of formats.
func imageFormat(path string, formats ...string) (string, error) {
	format := strings.ToLower(filepath.Ext(path))
	if path == "" {
		return "", nil
	}
	return format, checkChoice("--image extension", format, formats)
}

// once is a flag that takes one value. Of two, the first would be dropped in silence.
type once struct {
	pflag.Value
	given bool
}

func allowOnce(flag *pflag.Flag) {
	if _, isList := flag.Value.(pflag.SliceValue); !isList && flag.Value.Type() != "bool" && flag.Name != "run" {
		flag.Value = &once{Value: flag.Value}
		if flag.DefValue == "0s" { // pflag knows an empty default only by its own types
			flag.DefValue = "0"
		}
	}
}

func (o *once) Set(text string) error {
	if o.given {
		return errors.New("it takes one value, and was given twice")
	}
	o.given = true
	return o.Value.Set(text)
}
