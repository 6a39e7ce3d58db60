// Package lab is the root of petri's measuring tools, which know no puzzle.
//
// A gate, a ladder, a table of settings and a history are all the same job: some
// arms are measured together and compared. Four ideas carry it.
//
//	build.Variant   a way to build and run: a revision or the tree, flags, environment
//	race.Group      arms that are measured together, and the contrasts wanted among them
//	race.Sampler    takes one round of a group: in pairs, or as a duet
//	policy.Policy   from a row, by its record.ID, to its terms: gated units, threshold, accepted
//
// Data flows one way, and package experiment leads it:
//
//	gotest       makes arms of any package's benchmarks, with build, revision and harness
//	race         sizes and takes the samples, checks them, and says when to stop
//	record       saves and reads them
//	gate, rank   compare revisions and implementations, by stats
//	why          explains a regression, from flame, work and linediff
//	result       is all of that as text and Markdown, and report makes pages of it
//
// Package history runs many such races along a line of commits.
package lab
