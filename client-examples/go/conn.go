package collide

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	pb "collide/collidepb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

const (
	defaultAddress = "127.0.0.1:7420"
	defaultTimeout = 10 * time.Second
	defaultAwait   = 5 * time.Second // the server's, for an AwaitFrame
	commandsField  = 2               // of a Request
	resultsField   = 2               // of a Response
	// A long request is written in pieces, each of which must leave within the timeout.
	writePiece = 256 << 10
	// After a timeout, in case it was this process that stood still and not the server.
	lastLook = 20 * time.Millisecond
)

// Conn is a bare connection, which sends the protocol's commands as they are. It remembers nothing
// and never reconnects, so it suits a tool that works on a world that exists. A game wants a
// [World]. It is not safe for concurrent use.
type Conn struct {
	socket   patientSocket
	reader   *bufio.Reader
	request  []byte
	response bytes.Buffer
	timeout  time.Duration
	err      error // why it has been closed
}

// DialConn connects to an address, as [Dial] does, but sends nothing: a token goes in an Open of
// the caller's own. Of the options it uses only Timeout and Dialer.
func DialConn(ctx context.Context, address string, options *Options) (*Conn, error) {
	if options == nil {
		options = &Options{}
	}
	network, address, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	dial := options.Dialer
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	c := &Conn{timeout: or(options.Timeout, defaultTimeout)}
	dialing, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	if c.socket.Conn, err = dial(dialing, network, address); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	c.reader = bufio.NewReaderSize(&c.socket, 64<<10)
	return c, nil
}

func parseAddress(address string) (network, rest string, err error) {
	address = or(address, or(os.Getenv("COLLIDE_SERVER"), defaultAddress))
	if path, ok := strings.CutPrefix(address, "unix:"); ok && path != "" {
		return "unix", path, nil
	}
	if address == "local:" || strings.Contains(address, "://") {
		return "", "", errorf(pb.Code_CODE_UNSUPPORTED, "address",
			"the Go library cannot use %q; run collided, and give its HOST:PORT or unix:PATH", address)
	}
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return "", "", invalid("address", "expected HOST:PORT or unix:PATH, not %q", address)
	}
	return "tcp", address, nil
}

// Do sends one request, and returns a result for each command. A command that fails has its error
// in its result. After an error that wraps [ErrLost], the connection is closed.
func (c *Conn) Do(ctx context.Context, commands ...*pb.Command) ([]*pb.Result, error) {
	entries := make([]*entry, len(commands))
	for i, command := range commands {
		if entries[i] = newEntry(command); entries[i].err != nil {
			return nil, entries[i].err
		}
	}
	return c.exchange(ctx, entries)
}

// Close disconnects.
func (c *Conn) Close() error {
	if c.err != nil {
		return nil
	}
	c.err = ErrClosed
	return c.socket.Close()
}

// encode returns a command as a field of a Request, so that a request is its commands end to end.
// It overwrites the buffer, if that has room.
func encode(buffer []byte, command *pb.Command) ([]byte, error) {
	size := proto.Size(command)
	data := slices.Grow(buffer[:0], 1+protowire.SizeBytes(size))
	data = protowire.AppendTag(data, commandsField, protowire.BytesType)
	data = protowire.AppendVarint(data, uint64(size))
	data, err := proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(data, command)
	if err != nil {
		return nil, invalid("", "%v", err)
	}
	return data, nil
}

// waitOf returns how long a command may rightly leave the server silent.
func waitOf(command *pb.Command) time.Duration {
	const longest = 1e7 // seconds, so that a sum of many fits in a Duration
	await, ok := command.GetCommand().(*pb.Command_AwaitFrame)
	if !ok {
		return 0
	}
	if seconds := await.AwaitFrame.GetTimeoutSeconds(); seconds > 0 {
		return time.Duration(min(seconds, longest) * float64(time.Second))
	}
	return defaultAwait
}

func (c *Conn) exchange(ctx context.Context, commands []*entry) ([]*pb.Result, error) {
	if err := or(c.err, ctx.Err()); err != nil {
		return nil, err
	}
	c.socket.patience = c.timeout
	for _, command := range commands {
		c.socket.patience += command.wait
	}
	stop := context.AfterFunc(ctx, func() { c.socket.Close() })
	response, err := c.roundTrip(commands)
	if err == nil && response.Error == nil && len(response.Results) != len(commands) {
		err = fmt.Errorf("%d results came for %d commands", len(response.Results), len(commands))
	}
	switch {
	case !stop():
		return nil, c.fail(ctx.Err())
	case err != nil:
		return nil, c.fail(err)
	case response.Error != nil:
		return nil, errorOf(response.Error)
	}
	return response.Results, nil
}

// fail closes the connection. The first cause stands.
func (c *Conn) fail(cause error) error {
	if c.err == nil {
		c.socket.Close()
		c.err = fmt.Errorf("%w: %w", ErrLost, cause)
	}
	return c.err
}

func (c *Conn) roundTrip(commands []*entry) (*pb.Response, error) {
	size := 0
	for _, command := range commands {
		size += len(command.data)
	}
	c.request = protowire.AppendVarint(c.request[:0], uint64(size))
	for _, command := range commands {
		c.request = append(c.request, command.data...)
	}
	err := c.socket.writeAll(c.request)
	if err == nil {
		return c.receive(commands)
	}
	// A server that hangs up on a request says why.
	c.socket.patience = lastLook
	if response, _ := c.receive(nil); response.GetError() != nil {
		c.fail(err)
		return response, nil
	}
	return nil, err
}

func (c *Conn) receive(commands []*entry) (*pb.Response, error) {
	size, err := binary.ReadUvarint(c.reader)
	if err != nil {
		return nil, err
	}
	// The buffer grows only as bytes arrive, so a stranger's garbage cannot claim much memory.
	c.response.Reset()
	if _, err := io.CopyN(&c.response, c.reader, int64(min(size, math.MaxInt64))); err != nil {
		return nil, err
	}
	response, err := decode(c.response.Bytes(), commands)
	if err != nil {
		return nil, fmt.Errorf("the reply is not a collide server's: %w", err)
	}
	return response, nil
}

// decode reads a Response field by field, so that each result can go where its command has made room.
func decode(data []byte, commands []*entry) (*pb.Response, error) {
	response, merging := new(pb.Response), proto.UnmarshalOptions{Merge: true}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		var into proto.Message = response
		field := data[:size]
		if i := len(response.Results); number == resultsField && kind == protowire.BytesType && i < len(commands) {
			result := or(commands[i].room, new(pb.Result))
			response.Results, into = append(response.Results, result), result
			field, _ = protowire.ConsumeBytes(field[protowire.SizeTag(number):])
		}
		if err := merging.Unmarshal(field, into); err != nil {
			return nil, err
		}
		data = data[size:]
	}
	return response, nil
}

// patientSocket gives up on a peer that is silent for too long, but not on one that is only slow.
type patientSocket struct {
	net.Conn
	patience time.Duration
}

func (s *patientSocket) Read(p []byte) (n int, err error) {
	for _, limit := range [...]time.Duration{s.patience, lastLook} {
		s.SetReadDeadline(time.Now().Add(limit))
		if n, err = s.Conn.Read(p); n > 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	return n, err
}

func (s *patientSocket) writeAll(p []byte) error {
	for len(p) > 0 {
		s.SetWriteDeadline(time.Now().Add(s.patience))
		n, err := s.Write(p[:min(len(p), writePiece)])
		if err != nil {
			return err
		}
		p = p[n:]
	}
	return nil
}

// or returns value, unless that is zero.
func or[T comparable](value, otherwise T) T {
	var zero T
	if value == zero {
		return otherwise
	}
	return value
}
