package why

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/petri/cmd/petri/internal/lab/explain/flame"
	"example.com/petri/cmd/petri/internal/lab/render/human"
	"example.com/petri/cmd/petri/internal/lab/verdict/record"
)

// grownPackages names those whose symbols have grown most in a program's binary.
func (x *explaining) grownPackages(ctx context.Context) (findings []record.Finding, err error) {
	const mostListed = 5
	var sizes [2]map[string]float64
	for i, b := range x.sides {
		binary, _, _ := b.Pkg.Plain(ctx) // the race has weighed it
		symbols, err := b.Side.Go(ctx, b.Pkg.Dir, "tool", "nm", "-size", binary)
		if err != nil {
			return nil, fmt.Errorf("cannot list the symbols of %s: %w", b.Side.Name, err)
		}
		sizes[i] = packageSizes(symbols)
	}
	new, old := sizes[0], sizes[1]
	growth := func(pkg string) float64 { return x.evidence.growth(flame.Change{Old: old[pkg], New: new[pkg]}) }
	all := maps.Clone(new)
	maps.Copy(all, old)
	packages := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(cmp.Compare(growth(b), growth(a)), cmp.Compare(a, b)) })
	for _, pkg := range packages[:min(mostListed, len(packages))] {
		if growth(pkg) > 0 {
			detail := fmt.Sprintf("has %s of code and data, was %s", human.Bytes(new[pkg]), human.Bytes(old[pkg]))
			findings = append(findings, record.Finding{Kind: record.Larger, Package: pkg, Old: old[pkg], New: new[pkg], Unit: record.Size, Detail: detail})
		}
	}
	return findings, nil
}

// packageSizes reads lines such as "4a1b20 96 T net/http.(*Server).Close". Zeroed data takes no room in the file.
func packageSizes(symbols string) map[string]float64 {
	sizes := map[string]float64{}
	for line := range strings.Lines(symbols) {
		fields := strings.Fields(line)
		if len(fields) < 4 || !strings.Contains("TtRrDd", fields[2]) {
			continue
		}
		name, _, _ := strings.Cut(fields[3], "[")
		lastFolder := strings.LastIndex(name, "/") + 1
		dot := strings.Index(name[lastFolder:], ".")
		// The linker's own tables belong to no package, though some bear the runtime's name.
		isTable := strings.ContainsAny(name, ":$") || strings.HasPrefix(name, "runtime.") && strings.EqualFold(fields[2], "r")
		if pkg, err := url.PathUnescape(name[:lastFolder+max(dot, 0)]); dot > 0 && !isTable && err == nil {
			size, _ := strconv.ParseFloat(fields[1], 64)
			sizes[pkg] += size
		}
	}
	return sizes
}
