package virus

// A ledger works out the infections from the final grid, so that a loop need not
// count them.
//
// Call a node's phase the number of visits since it was last infected. A burst
// adds 1 to the phase of its node, and an infection also takes off the number of
// states. Under LNRU, 7 bursts that raise the grid's total phase by 3 therefore
// hold (7 - 3) / 4 = 1 infection.
type ledger struct {
	rule   Rule
	bursts int64
	// edited is the phase that the grid gained other than by bursts.
	edited int64
}

func (l *ledger) phase(state State) int64 {
	return int64((int(state) + len(l.rule) - int(l.rule.Infected())) % len(l.rule))
}

func (l *ledger) edit(from, to State) { l.edited += l.phase(to) - l.phase(from) }

// infections takes the number of nodes in each state. Clean ones do not matter.
func (l *ledger) infections(census []int64) int64 {
	gained := -l.edited
	for state := 1; state < len(l.rule); state++ {
		gained += census[state] * (l.phase(State(state)) - l.phase(0))
	}
	return (l.bursts - gained) / int64(len(l.rule))
}
