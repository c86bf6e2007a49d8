// A worker that holds a session's WebSocket. Its first message is the URL, and the rest are sent on.
// It posts each reply, and null when the connection has closed.
//
// A large reply arrives in many pieces, and on the page's own thread each would wait for a paint.

onmessage = ({ data: url }) => {
  const socket = new WebSocket(url);
  const opened = new Promise((resolve) => (socket.onopen = resolve));
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) =>
    postMessage(data, { transfer: typeof data === "string" ? [] : [data] });
  socket.onclose = () => postMessage(null);
  onmessage = ({ data }) => void opened.then(() => socket.send(data));
};
