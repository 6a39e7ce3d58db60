// Package lab is the root of petri's measuring tools, which know no puzzle.
//
// A contestant is a row and a way to take one sample, and a sample is values
// with units. Whatever the contestant, the path is the same:
//
//	race      schedules the samples
//	record    saves and reads them
//	rank      compares implementations, and gate compares revisions, both by stats
//	report    makes pages of those, with chart and flame
//
// Package gotest makes contestants of any package's benchmarks, from the
// programs of package build and the checkouts of package revision.
package lab
