package combat

import "context"

// PortableLanes and PortableFused are those engines without their assembly.
var PortableLanes, PortableFused Engine = lanesEngine{portable: true}, fusedEngine{portable: true}

// LosingRun is how many boosts in a row, from this one, the scout proves lost.
func LosingRun(ctx context.Context, a Armies, boost int64) (int64, error) {
	return newScout(newRoster(a)).losingRun(ctx, boost)
}
