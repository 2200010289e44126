import { byId, report } from "./dom.js";

const RETRY_MILLISECONDS = 1000;
const SILENCE_MILLISECONDS = 3000; // the server speaks every second
const token = () => sessionStorage.getItem("token") ?? "";
let signingIn = null;

/** GET, or POST a recording or JSON. Asks for the token if need be. Throws the server's message. */
export async function request(path, body, method = body ? "POST" : "GET") {
  const isAudio = body instanceof Blob;
  const headers = { "Content-Type": isAudio ? "application/octet-stream" : "application/json" };
  if (token()) headers.Authorization = `Bearer ${token()}`;
  const response = await fetch(path, { method, headers, body: isAudio ? body : JSON.stringify(body) })
    .catch(() => Promise.reject(new Error("The server did not answer. Is it still running?")));
  if (response.status === 401) {
    await (signingIn ??= askForToken().finally(() => (signingIn = null)));
    return request(path, body, method);
  }
  if (!response.ok) throw new Error((await response.json()).message);
  return response;
}

function askForToken() {
  const dialog = byId("sign-in");
  byId("token-problem").hidden = !token();
  dialog.showModal();
  return new Promise((resolve) => {
    const keep = () => resolve(sessionStorage.setItem("token", byId("token").value.trim()));
    dialog.addEventListener("close", keep, { once: true });
  });
}

/**
 * Stay connected for a conversation, and show when that fails. Gives a function that ends it.
 * `onAssistant` learns who answers, at each connection. `onNews` gets what is said unasked.
 */
export function follow(conversation, onAssistant, onNews) {
  let socket, timer, isOver = false;

  function later(task, milliseconds) {
    clearTimeout(timer);
    if (!isOver) timer = setTimeout(task, milliseconds);
  }
  function expectAnswer() {
    const warning = "The server is not answering. Messages that are waiting will run if it resumes.";
    later(() => report("connection", warning), SILENCE_MILLISECONDS);
  }
  function retry() {
    if (!isOver) report("connection", "Disconnected. Trying to reconnect…");
    later(connect, RETRY_MILLISECONDS);
  }
  async function connect() {
    expectAnswer();
    const about = await request("inspector/assistant").then((answer) => answer.json()).catch(retry);
    if (!about || isOver) return;
    onAssistant(about);
    const address = new URL(`inspector/conversations/${conversation.sender}/events`, location);
    address.protocol = address.protocol.replace("http", "ws");
    address.search = new URLSearchParams({ token: token(), after: conversation.after ?? "" });
    socket = Object.assign(new WebSocket(address), { onclose: retry });
    socket.onmessage = ({ data }) => {
      report("connection");
      expectAnswer();
      onNews(JSON.parse(data));
    };
  }

  connect();
  return () => {
    isOver = true;
    clearTimeout(timer);
    socket?.close();
  };
}
