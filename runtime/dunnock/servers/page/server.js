import { byId } from "./dom.js";

const token = () => sessionStorage.getItem("token") ?? "";

/** GET, or POST a recording or JSON. Asks for the token if need be. Throws the server's message. */
export async function request(path, body, method = body ? "POST" : "GET") {
  const isAudio = body instanceof Blob;
  const headers = { "Content-Type": isAudio ? body.type : "application/json" };
  if (token()) headers.Authorization = `Bearer ${token()}`;
  const response = await fetch(path, { method, headers, body: isAudio ? body : JSON.stringify(body) })
    .catch(() => Promise.reject(new Error("The server does not answer. Is it still running?")));
  if (response.status === 401) {
    await askForToken();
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

/** Call `onReply` with what the assistant says unasked, as when a timer rings. */
export function followReplies(sender, onReply) {
  const events = new EventSource(`events?${new URLSearchParams({ sender, token: token() })}`);
  events.addEventListener("reply", (event) => onReply(JSON.parse(event.data).reply));
  return events;
}
