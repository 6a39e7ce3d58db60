// Package lab is the root of petri's measuring tools, which know no puzzle.
//
// A gate, a ladder, a table of settings and a history are all the same job: some
// arms are measured together and compared. Five ideas carry it.
//
//	build.Variant   a way to build and run: a revision or the tree, flags, environment
//	race.Group      arms that are measured together, and the contrasts wanted among them
//	race.sampler    takes one round of a group: in turn, or as a duet, which owns its checks
//	policy.Policy   from a row, by its record.ID, to its terms: gated units, threshold, accepted
//	judge.Contrast  how two rows differ in one unit, and what may be said of that
//
// Data flows one way, and package experiment leads it:
//
//	gotest       makes arms of any package's benchmarks, with build, revision, harness and count
//	program      runs a whole program in their place
//	race         sizes and takes the samples, with duet, checks them, and says when to stop
//	record       saves and reads them
//	judge        gives each verdict, by stats
//	gate, rank   gather those of revisions and of implementations
//	why          finds the cause of a regression, with flame, linediff and patch
//	verify       asks whether the two sides give the same results
//	human        writes the document of all that as text or Markdown, and report as pages
//
// Package history runs many such races along a line of commits. Packages child, disk and
// chart are for processes, files and pictures.
package lab
