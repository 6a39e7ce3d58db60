package combat

import "context"

// PortableLanes is the lanes engine without its assembly.
var PortableLanes Engine = lanesEngine{portable: true}

// LosingRun is how many boosts in a row, from this one, the scout proves lost.
func LosingRun(ctx context.Context, a Armies, boost int64) (int64, error) {
	return newScout(newRoster(a)).losingRun(ctx, boost)
}
