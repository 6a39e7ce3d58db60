package virus_test

import (
	"context"
	"fmt"

	"example.com/petri/engines/virus"
)

func ExampleWalk() {
	m, _, _ := virus.Parse([]byte("."))
	result, engine, _ := virus.Walk(context.Background(), virus.Problem{Map: m, Rule: "LR", Bursts: 1e18})
	fmt.Println(engine, result.Highway.Period, result.Highway.Start)
	// Output: highway 104 9977
}

func ExampleReference() {
	result, _ := virus.Reference().Run(context.Background(), virus.Part1(virus.Example()))
	fmt.Println(virus.Reference().Name(), result.Infections)
	// Output: map 5587
}

func ExampleNamed() {
	tiled, _ := virus.Named("tiled")
	result, _ := tiled.Run(context.Background(), virus.Part2(virus.Example()))
	fmt.Println(result.Infections)
	// Output: 2511944
}
