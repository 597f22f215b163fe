// A persistent oracle around a JavaScript parser. Copy it, and change `parse`.
//
//     ostend learn samples --oracle 'node serve.js' --oracle-mode persistent -o my.ostend

// Throws if the text is invalid. It must never run the text.
const parse = (text) => JSON.parse(text);

console.log = console.error; // What the parser prints is no answer.
let pending = Buffer.alloc(0);
process.stdin.on("data", (chunk) => {
  pending = Buffer.concat([pending, chunk]);
  for (let start; (start = pending.indexOf("\n") + 1); ) {
    const end = start + Number(pending.toString("ascii", 0, start));
    if (pending.length < end) return;
    let answer = "1\n";
    try {
      parse(pending.toString("utf8", start, end));
    } catch {
      answer = "0\n";
    }
    process.stdout.write(answer);
    pending = pending.subarray(end);
  }
});
