// Gives each page `isAtRest()`, so that the driver can wait for the end of an action and need not sleep.
//
// The page's own "not running" mark is not enough. It stays up from a click until the server has answered, and some
// widgets, such as tables, wait on a short timer before they even ask.
(() => {
  const LONGEST_PAUSE_MS = 200;
  const FRAMES_OF_REST = 3;
  // Field numbers and a status from Streamlit's BackMsg.proto and ForwardMsg.proto.
  const RERUN_SCRIPT = 11, NEW_SESSION = 4, SCRIPT_FINISHED = 6, FINISHED_EARLY_FOR_RERUN = 2;

  // The top-level fields of a protocol buffer: each one's number, with its value or its length.
  function fieldsOf(data) {
    const bytes = new Uint8Array(data), fields = new Map();
    let position = 0;
    const varint = () => {
      let value = 0;
      for (let scale = 1; ; scale *= 128) {
        const byte = bytes[position++];
        value += (byte & 127) * scale;
        if (!(byte & 128)) return value;
      }
    };
    while (position < bytes.length) {
      const tag = varint(), value = varint();
      fields.set(tag >> 3, value);
      if ((tag & 7) === 2) position += value;
    }
    return fields;
  }

  let run = "finished";
  window.runsAsked = 0;
  window.WebSocket = class extends WebSocket {
    constructor(...settings) {
      super(...settings);
      this.addEventListener("message", ({data}) => {
        const fields = fieldsOf(data), status = fields.get(SCRIPT_FINISHED);
        if (fields.has(NEW_SESSION)) run = "started";
        if (run === "started" && status !== undefined && status !== FINISHED_EARLY_FOR_RERUN) run = "finished";
      });
    }

    send(data) {
      if (fieldsOf(data).has(RERUN_SCRIPT)) {
        run = "asked";
        window.runsAsked++;
      }
      super.send(data);
    }
  };

  const pauses = new Set(), {setTimeout: start, clearTimeout: clear} = window;
  window.setTimeout = (act, ms = 0, ...rest) => {
    const timer = start(() => { pauses.delete(timer); act(...rest); }, ms);
    if (ms <= LONGEST_PAUSE_MS) pauses.add(timer);
    return timer;
  };
  window.clearTimeout = timer => { pauses.delete(timer); clear(timer); };

  // Asked once a frame. One step can lead to the next through a redraw, so the rest has to last for a few frames.
  let frames = 0;
  window.isAtRest = () => {
    const isStill = run === "finished" && pauses.size === 0
      && document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]")
      && !document.querySelector("[data-testid=stSkeleton]");
    frames = isStill ? (frames % FRAMES_OF_REST) + 1 : 0;
    return frames === FRAMES_OF_REST;
  };
})();
