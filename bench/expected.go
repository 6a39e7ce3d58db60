package bench

// An expectation is what the reference makes of a workload.
type expectation struct {
	answer Answer
	work   int64
}

// fingerprint covers all that decides a workload's answer.
func (w Workload) fingerprint() uint64 {
	return digest("%s %s %d %d %s", w.Puzzle, w.Rule, w.Bursts, w.Rounds, w.Input)
}

// expectations spare every benchmark process a run of the reference, which
// would outweigh the engine in a profile. They only check engines, and a test
// checks them against the reference.
var expectations = map[uint64]expectation{
	0x0fba704d1f380eac: {Answer{"5587", "2511944", 0x2ce7b9c79f6b54c6}, 10010000}, // virus example
	0x7a9a77bf5f232a3d: {Answer{"5195", "2512044", 0x21411299371c154c}, 10010000}, // virus puzzle
	0x40ef019a9c7c4fe5: {Answer{"109809", "", 0xc8cab43207626890}, 200000},        // virus highway
	0xd24e64093bf34c11: {Answer{"25288", "", 0x39c0e69b008dfd9a}, 100000},         // virus walk_1e5
	0x3aff125af6026a6d: {Answer{"252282", "", 0x8d43d4da4b38ef0d}, 1000000},       // virus walk_1e6
	0x6866745edffabf41: {Answer{"2512044", "", 0xe154b426fcc46461}, 10000000},     // virus walk_1e7
	0x4a266fbffc666c1d: {Answer{"25059307", "", 0x39970d6131dac64c}, 100000000},   // virus walk_1e8
	0x19852602396b96f2: {Answer{"5216", "51", 0x045d7d53cc505ef6}, 22586},         // combat example
	0x4e77d0d1193d50ab: {Answer{"19845", "1114", 0xb5c9eb16ffed1ea8}, 63683},      // combat puzzle
	0x568b9217885eb1c0: {Answer{"", "", 0xe137863dc1f4c9e4}, 50},                  // combat groups_10
	0x816371f0d8edb915: {Answer{"", "", 0xca8cce2626c33d6e}, 50},                  // combat groups_100
	0x8fcd1a465f808d05: {Answer{"", "", 0x0da1fce15ee5113a}, 50},                  // combat groups_1000
}
