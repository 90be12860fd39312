// Users' text reaches the page as text nodes only, never as HTML.

const $ = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(id, message, wrong = false) {
  $(id).textContent = message;
  $(id).classList.toggle("wrong", wrong);
}

async function post(path, body, signal) {
  const key = $("key").value.trim();
  const headers = key ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}` } : {};
  const response = await fetch(path, { method: "POST", body, headers, signal }).catch(() => {
    throw new Error("The server did not answer. Is it still running?");
  });
  if (response.status === 401) {
    $("locked").hidden = false;
    throw new Error(key ? "That API key is wrong." : "Enter the API key above.");
  }
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? `The server answered with status ${response.status}.`);
  }
  return response;
}

// One text

let explaining, pause;

async function explain(label = null) {
  clearTimeout(pause);
  explaining?.abort();
  const { signal } = (explaining = new AbortController());
  try {
    const text = $("text").value;
    const answer = text.trim() ? await (await post("explain", JSON.stringify({ text, label }), signal)).json() : {};
    $("result").hidden = answer.confidence == null;
    say("text-status", answer.label && $("result").hidden ? "Unsure: the model cannot read this script." : "");
    if (!$("result").hidden) draw(answer);
    if (label !== null) document.querySelector("[aria-pressed=true]")?.focus();
  } catch (error) {
    if (signal.aborted) return;
    $("result").hidden = label === null;
    say("text-status", error.message, true);
  }
}

function draw(answer) {
  const ranked = Object.entries(answer.probabilities).sort((one, other) => other[1] - one[1]);
  $("label").textContent = ranked[0][0];
  $("confidence").textContent = `${percent(ranked[0][1])} confidence`;
  $("probabilities").replaceChildren(...ranked.map(([label, share]) => bar(label, share, label === answer.label)));
  $("tokens").replaceChildren(marked(answer));
  const unit = answer.run_length > 1 ? `each run of ${answer.run_length} words` : "each word";
  $("method").textContent = `“${answer.label}”, found by leaving ${unit} out. Choose another label to see its words.`;
}

function bar(label, share, chosen) {
  const fill = element("span", { className: "bar" });
  fill.style.setProperty("--share", `${100 * share}%`);
  const properties = { type: "button", title: label, disabled: !share, onclick: () => explain(label) };
  const row = element("button", properties, element("span", {}, label), fill, element("span", {}, percent(share)));
  row.setAttribute("aria-pressed", chosen);
  return row;
}

function marked({ text, tokens }) {
  const characters = Array.from(text); // offsets count code points, and a string's indices do not
  const all = new DocumentFragment();
  let end = 0;
  for (const token of tokens) {
    const mark = element("mark", {}, token.text);
    if (token.weight !== null) {
      mark.className = token.weight > 0 ? "for" : "against";
      mark.title = `${token.weight > 0 ? "+" : ""}${(100 * token.weight).toFixed(1)} points`;
      mark.style.setProperty("--strength", Math.abs(token.strength).toFixed(3));
    }
    all.append(characters.slice(end, token.start).join(""), mark);
    end = token.end;
  }
  return all;
}

$("text").oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(explain, 250);
};
for (const example of $("examples").children) {
  example.onclick = () => {
    $("text").value = example.value;
    explain();
  };
}

// A file

let chosen, labelling;

async function label(file) {
  if (!file) return;
  chosen = file;
  labelling?.abort();
  const { signal } = (labelling = new AbortController());
  const link = $("download");
  link.hidden = $("again").disabled = true;
  URL.revokeObjectURL(link.href);
  say("file-status", `Labelling ${file.name}…`);
  try {
    const query = new URLSearchParams([["name", file.name], ...new FormData($("file-form"))]);
    const response = await post(`file?${query}`, file, signal);
    const ending = response.headers.get("Content-Disposition").match(/\.\w+/)[0];
    link.href = URL.createObjectURL(await response.blob());
    link.download = `${file.name.replace(/(\.\w+)?(\.gz)?$/i, "")}-labelled${ending}`;
    link.textContent = `Download ${link.download}`;
    link.hidden = false;
    link.click();
    const rows = Number(response.headers.get("Unspoken-Rows"));
    const notes = decodeURIComponent(response.headers.get("Unspoken-Notes") ?? "");
    say("file-status", `Labelled ${rows.toLocaleString("en")} ${rows === 1 ? "row" : "rows"}. ${notes}`);
  } catch (error) {
    if (signal.aborted) return;
    say("file-status", error.message, true);
    $("options").open ||= /text_column|sheet|encoding/.test(error.message);
  }
  $("again").disabled = false;
}

$("file").onchange = () => {
  label($("file").files[0]);
  $("file").value = ""; // so that the same file can be chosen again
};
$("file-form").onsubmit = (event) => {
  event.preventDefault();
  label(chosen);
};
// The whole window takes the drop, because a file that misses the box would otherwise replace the page.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    if (event.dataTransfer.files.length > 1) say("file-status", "Drop one file at a time.", true);
    else label(event.dataTransfer.files[0]);
  });
}

$("key").onchange = () => {
  explain();
  if ($("download").hidden) label(chosen);
};
$("curl").textContent = `curl ${new URL("predict", location)} --json '{"texts": ["The bus left without me."]}'`;
explain(); // a browser may have restored the text
