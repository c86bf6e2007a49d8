package collide

// After a refused put, those that follow it are sent on their own until each has been judged. So an
// upload fails the calls that were made with it once, however much of it is refused.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// stake is what the refusal of a put would take back.
type stake int

const (
	noStake stake = iota
	changedThing
	newThing
)

// stakeIn compares what a put sends with what the game wants now, and what the server last took.
func stakeIn[T comparable](sent, wanted, taken T) stake {
	var none T
	switch {
	case sent == none || sent != wanted || sent == taken:
		return noStake
	case taken == none:
		return newThing
	}
	return changedThing
}

func (e *entry) atStake() stake {
	if e.stake == nil {
		return noStake
	}
	return e.stake()
}

// outOfRoom reports whether it is the world that is full, rather than one thing that is too large.
func (e *Error) outOfRoom() bool {
	flags := []string{"--max-bodies", "--max-world-bytes", "--max-memory-bytes"}
	return errors.Is(e, ErrLimit) &&
		slices.ContainsFunc(flags, func(flag string) bool { return strings.Contains(e.Message, flag) })
}

// takeBackPut fails the next entry, and if the world is full, every put of something new.
func (w *World) takeBackPut(err *Error) {
	w.failNext(err, refused)
	if w.takenBack++; !err.outOfRoom() {
		return
	}
	// Backwards, so that a shape has few bodies left to look through.
	for i := len(w.queue) - 1; i >= 0; i-- {
		if e := w.queue[i]; e.atStake() == newThing {
			e.failed(&Error{Code: err.Code}, refused)
			w.queue[i] = nil
			w.takenBack++
		}
	}
	w.queue = slices.DeleteFunc(w.queue, func(e *entry) bool { return e == nil })
	// Those that were taken might leave no room for a step.
	slices.Reverse(w.newcomers)
	for _, e := range w.newcomers {
		if e.withdraw() {
			w.takenBack, w.withdrew = w.takenBack+1, true
		}
	}
	w.newcomers = nil
}

// sift follows the first refusal, and tells it how much was taken back.
func (w *World) sift(ctx context.Context, first *Error) {
	for window := len(w.queue); !w.withdrew; {
		count := 0
		for count < min(window, len(w.queue)) && w.queue[count].atStake() != noStake {
			count++
		}
		if count == 0 {
			break
		}
		before := w.takenBack
		if err := w.sendRequest(ctx, count); err == nil {
			window = 2 * count
		} else if w.takenBack > before {
			window = max(count/2, 1) // What follows a refusal is sent in vain.
		} else {
			break
		}
	}
	if w.takenBack > 1 {
		first.Message += fmt.Sprintf("; %d bodies or shapes were taken back", w.takenBack)
	}
	w.takenBack, w.withdrew = 0, false
}
