// Package worker runs programs on one side of a differential test. Package host is its other end.
//
// Its source is compiled into the user's module, by the user's Go, beside a generated
// table of the package's API. So it imports only the standard library, and needs
// nothing after Go 1.21. petri imports it too, for the types that the two exchange.
//
//	worker                               petri
//	describes its API          ------>   keeps what both sides have
//	confines itself            <------   a Setup
//	runs each of some programs <------   a request
//	  and notes what it saw    ------>   reads the replies, also after the worker's death
//
// The replies go into shared memory. A program that hangs or crashes then costs only
// itself, and petri can tell at which step.
package worker

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"time"
)

// A Table is what petri generates for one side.
type Table struct {
	// Module is the path of the package's module, which may differ between the sides.
	Module string
	// Each has the package's names: its functions, pointers to its types and variables, and its constants.
	Funcs, Types, Vars, Consts map[string]any
	Others                     []Other
	// Counters count the blocks of each instrumented package.
	Counters [][]uint8
	// Heat is set by changed functions, and by changed blocks.
	Heat *[2]bool
}

// A Setup tells a worker what the two sides have in common. Programs name functions and
// types by their places in it.
type Setup struct {
	Funcs, Types []string
	// Fields are those of each struct that both sides have.
	Fields map[string][]string
	// Hidden are the fields and String methods that are not to be shown, as "pkg.Type.Name".
	Hidden map[string]bool
	// Tokens are, for some functions, the results that mean something only to the library.
	Tokens map[int][]int
	// Errors are the places of the variables that an error may be, or wrap.
	Errors []int
	// Prints is set if the standard output is to be looked at. It has a name for that of each function,
	// by which it is hidden as a field is, if it does not repeat itself.
	Prints []string
	// Sealed keeps values in interfaces from being looked into.
	Sealed bool
	// Weights are the same for the counters of a block that both sides have, and 0 for others.
	Weights []uint32
}

// The files that a worker is given.
const (
	RequestFile = 3
	SignalFile  = 4
	SharedFile  = 5
)

// The shared memory has the size of the whole replies, the step that is running, the CPU time so far, the replies, and what is printed.
const (
	SharedSize   = 16 << 20
	SharedHeader = 16
	printedAt    = SharedSize - 1<<20
)

// Serve never returns. With the argument "describe" it only prints its API.
func Serve(table Table) {
	err := serve(table)
	if err != nil && err != io.EOF {
		fmt.Fprintln(os.Stderr, "petri's worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(table Table) error {
	var pairs map[string]string
	json.Unmarshal([]byte(os.Getenv(PairsVariable)), &pairs) // it is not set for most
	catalogue := newCatalogue(table, pairs, len(os.Args) > 1)
	signals := os.NewFile(SignalFile, "signals")
	switch {
	case len(os.Args) > 2:
		return attempt(os.Args[1], os.Args[2], signals)
	case len(os.Args) > 1 && os.Args[1] == "describe":
		return json.NewEncoder(signals).Encode(catalogue.API)
	case len(os.Args) > 1:
		return nil
	}
	requests := bufio.NewReaderSize(os.NewFile(RequestFile, "requests"), 1<<16)
	message, err := readMessage(requests, nil)
	if err != nil {
		return err
	}
	var setup Setup
	err = json.Unmarshal(message, &setup)
	if err != nil {
		return err
	}
	shared, err := mapShared(setup.Prints != nil)
	if err != nil {
		return err
	}
	debug.SetMaxStack(64 << 20) // so that endless recursion ends soon
	limit := newLimit()
	err = Confine()
	if err != nil {
		return err
	}
	m := newMachine(catalogue, setup, table, shared)
	for err == nil {
		_, err = signals.Write([]byte{1})
		if err == nil {
			message, err = readMessage(requests, message)
		}
		if err == nil {
			m.answer(message, limit)
		}
	}
	return err
}

// InProcess returns a table's API, and the means to run programs on it with no wall and no limit. It is for petri's own tests.
func InProcess(table Table) (API, func(Setup) func(Request) []Reply) {
	c := newCatalogue(table, nil, true)
	return c.API, func(s Setup) func(Request) []Reply {
		m := newMachine(c, s, table, make([]byte, SharedSize/8))
		return func(r Request) []Reply {
			m.answer(r.Append(nil), func(_, _ time.Duration) {})
			return DecodeReplies(m.shared[SharedHeader:][:binary.LittleEndian.Uint32(m.shared)])
		}
	}
}

func readMessage(r io.Reader, buffer []byte) ([]byte, error) {
	var header [4]byte
	_, err := io.ReadFull(r, header[:])
	if err != nil {
		return nil, err
	}
	size := int(binary.LittleEndian.Uint32(header[:]))
	buffer = slices.Grow(buffer[:0], size)[:size]
	_, err = io.ReadFull(r, buffer)
	return buffer, err
}

// Frame puts its length before a message.
func Frame(message []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(message))), message...)
}

// answer stops early if the shared memory is full, and petri then asks for the rest.
func (m *machine) answer(message []byte, limit func(cpu, clock time.Duration)) {
	var r Request
	(&codec{message, true}).request(&r)
	defer func() {
		limit(0, 0)
		binary.LittleEndian.PutUint64(m.shared[8:], uint64(CPUTime()))
	}()
	clock := 4 * r.Limit
	if r.Patient {
		clock += 2 * time.Second
	}
	replies := codec{bytes: m.shared[SharedHeader:SharedHeader]}
	binary.LittleEndian.PutUint32(m.shared, 0)
	m.hide(r.Hidden)
	m.weighs = r.Weigh
	for _, i := range r.Known {
		m.blocks[i].known = true
	}
	// Setting the timers costs as much as a short program, so several share one setting, which has room for them.
	slack := r.Limit / 32
	var expires time.Duration
	for _, p := range r.Programs {
		if now := time.Since(epoch); now >= expires {
			limit(r.Limit+slack, clock+slack)
			expires = now + slack
		}
		reply := m.run(p, r.Verbose)
		if replies.reply(&reply); len(replies.bytes) > min(len(m.shared), printedAt)-SharedHeader {
			return
		}
		binary.LittleEndian.PutUint32(m.shared, uint32(len(replies.bytes)))
	}
}
