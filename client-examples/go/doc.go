// Package collide is the Go client of collide, a 2D collision server that referees games.
//
// A [World] keeps the game's shapes and bodies. Its methods are of three kinds:
//
//   - Changes, such as [World.Put] and [World.SetPosition], are made at once in the game's copy.
//     Whatever differs goes to the server ahead of the next call.
//   - Calls, such as [World.Step] and [World.Raycast], are queued, and return a [Call].
//   - Whatever takes a context talks to the server. [Call.Wait] and [World.Flush] send all that is
//     queued in one round trip, and it runs in the order in which it was made.
//
// Arguments and answers are the protocol's own messages, from [collide/collidepb]. A message may be
// changed or reused as soon as the method that took it returns, and nil stands for an empty one.
//
// A call that has no answer gives an error, and never an empty result. Test it with [errors.Is]
// against [ErrNotFound], [ErrLost] and their like, or take the [Error] from it with [errors.As].
//
// After a lost connection the next round trip reconnects. A named world on a server that still runs
// is resumed, with its history. Any other is uploaded again, and [Options.OnReset] is called.
package collide
