// Checks histories with Porcupine, and prints each verdict with the CPU time that it took.
// Input: one JSON object a line, with a model's name and the operations that faultlab parsed.
package main

import (
	"encoding/json"
	"hash/maphash"
	"os"
	"runtime"
	"syscall"

	"github.com/anishathalye/porcupine"
)

type operation struct {
	Name, Key, Outcome string
	Began, Ended       int64
	Text               string // kv: the value given or returned
	Seen, Set          int    // register: the value read or expected, and the one written
}

const nothing = -1

var seed = maphash.MakeSeed()

var models = map[string]porcupine.Model{
	"register": {
		Init: func() any { return nothing },
		Hash: func(state any) uint64 { return uint64(state.(int)) },
		Step: func(state, input, _ any) (bool, any) {
			op, now := input.(*operation), state.(int)
			switch {
			case op.Name == "read":
				return op.Outcome != "ok" || op.Seen == now, state
			case op.Name == "write":
				return true, op.Set
			case op.Seen == now:
				return op.Outcome != "fail", op.Set
			}
			return op.Outcome != "ok", state
		},
	},
	"kv": {
		Init: func() any { return "" },
		Hash: func(state any) uint64 { return maphash.String(seed, state.(string)) }, // without it, 30 times slower
		Step: func(state, input, _ any) (bool, any) {
			switch op := input.(*operation); op.Name {
			case "get":
				return op.Text == state.(string), state
			case "put":
				return true, op.Text
			default:
				return true, state.(string) + op.Text
			}
		},
		Partition: func(all []porcupine.Operation) (parts [][]porcupine.Operation) {
			index := map[string]int{}
			for _, each := range all {
				key := each.Input.(*operation).Key
				if _, found := index[key]; !found {
					index[key] = len(parts)
					parts = append(parts, nil)
				}
				parts[index[key]] = append(parts[index[key]], each)
			}
			return parts
		},
	},
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for input.More() {
		var history struct {
			Model      string
			Operations []*operation
		}
		if err := input.Decode(&history); err != nil {
			panic(err)
		}
		var operations []porcupine.Operation
		for _, op := range history.Operations {
			operations = append(operations, porcupine.Operation{Input: op, Call: op.Began, Return: op.Ended})
		}
		runtime.GC()
		began := cpuSeconds()
		ok := porcupine.CheckOperations(models[history.Model], operations)
		if err := output.Encode([]any{ok, cpuSeconds() - began}); err != nil {
			panic(err)
		}
	}
}
