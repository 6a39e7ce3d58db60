// Package lab is the root of petri's measuring tools, which know no puzzle.
//
// A gate, a ladder, a table of settings and a history are all the same job: a change is laid out,
// evidence is gathered on its sides, and that is judged and shown. Five ideas carry it.
//
//	change.Change   the parts that differ between two sides, and the account of what has checked each
//	build.Variant   a way to build and run: a revision or the tree, flags, environment
//	race.Group      arms that are measured together, and the contrasts wanted among them
//	race.Rule       says when a group has had enough; its sampler owns the checks of its own way
//	policy.Policy   from a row and a unit to its terms: gated or not, threshold, accepted
//
// Data flows through the folders from top to bottom, and package experiment leads it:
//
//	source    project lays out the sides, with revision and build; change says how they differ
//	measure   gotest makes arms of benchmarks and programs; race samples them, in a duet or in pairs
//	verify    asks whether the sides give the same results
//	verdict   record keeps the samples; judge tests them, by stats and policy; gate and rank gather the verdicts
//	explain   why finds a regression's cause, and history its commit; profiling and flame show where time goes
//	check     asks all the questions of one change, and races the benchmarks that petri writes
//	render    human writes one document as text or Markdown, and report as a page
//
// Folder system has what they all need of processes and files.
package lab
