package prog

import "math/rand/v2"

// All weights are in percent. Those of one group are the shares of one choice, and what they leave goes to its last way.

// Small choices, of which only the rough size matters.
const rarely, seldom, sometimes, evenly, often, mostly = 5, 10, 27, 50, 65, 90

// The shape of a program.
const (
	repeatStepChance  = 6  // a method is called in a loop, to fill its receiver
	callAgainChance   = 15 // a buffer or a cache that is kept shows only in a later call
	replayChance      = 25 // what a value went through before a call, it goes through again: Reset may leave something behind
	followUpChance    = 60 // what a call gave is used again
	tameChance        = 20 // all its numbers are single digits, so that they fall within each other's bounds
	trimChance        = 40 // a mutant has only the steps that have to do with one
	fillChance        = 15 // one method is called a few times with new arguments, as a container is filled
	reuseValueChance  = 45 // the same value twice finds faults of aliasing
	parallelChance    = 25 // it runs on several processors, where the package starts goroutines
	favourChance      = 40 // a maker or a method is one that may open the way to the change, if there is one
	structShare       = 25 // an empty interface is given a struct
	decoderPlaceShare = 45 // an empty interface is given a place to fill, and not data
)

// Mutations of a program. The rest drop a step.
const varyArgumentWeight, repeatCallWeight, followUpWeight, insertCallWeight = 65, 7, 12, 12

// Numbers. The rest are small.
const (
	powerOfTwoWeight, integerEndWeight, powerOfTenWeight = 10, 7, 9
	nearNumberWeight, seedNumberWeight, echoWeight       = 10, 8, 12
	anyBitsWeight, blockEndWeight                        = 10, 4
)

// Texts. The rest are any seed.
const (
	numeralWeight, noiseWeight, saidWeight        = 7, 8, 10
	learnedWeight, nextSeedWeight, ownTestsWeight = 10, 20, 25
	runWeight, nearTextWeight, objectWeight       = 2, 4, 2
)

// nearTestChance is that of a text from the tests that are nearest the change, in place of those.
const nearTestChance = 20

// Words. The rest are awkward ones.
const (
	nearWordWeight, nearCharacterWeight, nearNumeralWeight = 20, 10, 6
	seedWordWeight, anyByteWeight, anyCharacterWeight      = 12, 7, 7
	binaryWeight                                           = 4
)

// Parts of a text. The rest are a few bytes.
const lineWeight, listItemWeight, wordWeight = 35, 25, 20

// Edits of a text. The rest stretch it.
const (
	insertWeight, replaceWeight, overwriteWeight, flipWeight = 9, 5, 7, 5
	rewordWeight, combineWeight                              = 8, 4
	deleteWeight, truncateWeight, renumberWeight, dropWeight = 7, 5, 13, 4
	spliceWeight, adjoinWeight, appendWeight                 = 7, 7, 3
	growWeight, nestWeight, stutterWeight                    = 5, 3, 4
)

// retypeChance is that of an edit of JSON by its structure, in place of those.
const retypeChance = 25

// Digits in a text. The rest are a number like the old one.
const (
	leadingZeroWeight, notationWeight, sameDigitWeight = 10, 10, 10
	overflowWeight, sameWidthWeight, nearDigitsWeight  = 5, 15, 22
)

// Dice make the choices of a search.
type Dice struct{ *rand.Rand }

// Chance holds so many times in a hundred.
func (d Dice) Chance(percent int) bool { return d.IntN(100) < percent }

// Roll starts a choice among some weights.
func (d Dice) Roll() *Roll { return new(Roll(d.IntN(100))) }

// A Roll is asked of each weight in turn. A way that it falls on, and that cannot be taken, leaves its share to the next.
type Roll int

// Takes reports whether the roll has fallen on this weight, or on an earlier one.
func (r *Roll) Takes(weight int) bool {
	*r -= Roll(weight)
	return *r < 0
}

// Pick chooses evenly.
func Pick[T any](d Dice, among []T) T { return among[d.IntN(len(among))] }

// Put adds to a list, and replaces an item at random once that has the most that it may.
func Put[T any](d Dice, list []T, item T, most int) []T {
	if len(list) < most {
		return append(list, item)
	}
	list[d.IntN(len(list))] = item
	return list
}
