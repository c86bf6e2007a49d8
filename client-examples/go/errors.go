package collide

import (
	"errors"
	"fmt"

	pb "collide/collidepb"
)

// An [Error] matches the one of these that has its code, with [errors.Is].
var (
	ErrInvalid      = errors.New("collide: invalid")
	ErrNotFound     = errors.New("collide: not found")
	ErrOutOfHistory = errors.New("collide: out of history")
	ErrLimit        = errors.New("collide: past a limit")
	ErrDenied       = errors.New("collide: denied")
	ErrConflict     = errors.New("collide: conflict")
	ErrUnsupported  = errors.New("collide: unsupported")
	ErrSkipped      = errors.New("collide: skipped")
	ErrTimeout      = errors.New("collide: timed out")
	ErrUnavailable  = errors.New("collide: unavailable")
)

// An [Error] with a reason also matches one of these.
var (
	ErrReplaced = errors.New("collide: another writer has had the world")
	ErrDropped  = errors.New("collide: the world was dropped")
)

// These are no answer of the server's. They wrap their cause, such as a [net.OpError] or a
// context's error.
var (
	// ErrLost means that the connection broke before the answer came.
	ErrLost = errors.New("collide: the connection was lost")
	// ErrUnreachable means that no connection could be made.
	ErrUnreachable = errors.New("collide: no server")
	// ErrClosed means that Close or Drop has been called.
	ErrClosed = errors.New("collide: closed")
)

var (
	errOfCode = map[pb.Code]error{
		pb.Code_CODE_INVALID:        ErrInvalid,
		pb.Code_CODE_NOT_FOUND:      ErrNotFound,
		pb.Code_CODE_OUT_OF_HISTORY: ErrOutOfHistory,
		pb.Code_CODE_LIMIT:          ErrLimit,
		pb.Code_CODE_DENIED:         ErrDenied,
		pb.Code_CODE_CONFLICT:       ErrConflict,
		pb.Code_CODE_UNSUPPORTED:    ErrUnsupported,
		pb.Code_CODE_SKIPPED:        ErrSkipped,
		pb.Code_CODE_TIMEOUT:        ErrTimeout,
		pb.Code_CODE_UNAVAILABLE:    ErrUnavailable,
	}
	errOfReason = map[pb.Reason]error{
		pb.Reason_REASON_REPLACED: ErrReplaced,
		pb.Reason_REASON_DROPPED:  ErrDropped,
	}
)

// Error is a command's failure, as the server reported it or would have.
type Error struct {
	Code    pb.Code
	Reason  pb.Reason
	Message string
	Field   string // the path of the value at fault, such as "raycast.filter.layers[0]"
	Index   int    // of the entry at fault in its command's list, or -1
	Body    uint32 // the body whose change was refused, or 0
	Shape   uint32 // the shape whose change was refused, or 0
}

func (e *Error) Error() string {
	text := "collide: "
	if e.Body != 0 {
		text += fmt.Sprintf("body %d: ", e.Body)
	}
	if e.Shape != 0 {
		text += fmt.Sprintf("shape %d: ", e.Shape)
	}
	if e.Field != "" {
		text += e.Field + ": "
	}
	if e.Message == "" {
		return text + e.Code.String()
	}
	return text + e.Message
}

// Is reports whether target is the variable that stands for e's code or reason.
func (e *Error) Is(target error) bool {
	return target != nil && (target == errOfCode[e.Code] || target == errOfReason[e.Reason])
}

func errorOf(e *pb.Error) *Error {
	err := &Error{Code: e.Code, Reason: e.Reason, Message: e.Message, Field: e.Field, Index: -1}
	if e.Entry != nil {
		err.Index = int(e.GetIndex())
	}
	return err
}

func errorf(code pb.Code, field, format string, args ...any) *Error {
	return &Error{Code: code, Field: field, Message: fmt.Sprintf(format, args...), Index: -1}
}

func invalid(field, format string, args ...any) *Error {
	return errorf(pb.Code_CODE_INVALID, field, format, args...)
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}
