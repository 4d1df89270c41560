// Milliseconds from an input event to the first frame in which the picture is new.
async ({ act, picture, repeats }) => {
  const probe = new OffscreenCanvas(160, 120).getContext("2d", { willReadFrequently: true });
  const afterFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

  function signature() {
    const node = document.querySelector(picture);
    if (!node || node.complete === false) return null;
    if (node.dataset.scenes) return node.dataset.scenes;
    probe.clearRect(0, 0, 160, 120);
    probe.drawImage(node, 0, 0, 160, 120);
    const words = new Uint32Array(probe.getImageData(0, 0, 160, 120).data.buffer);
    return words.reduce((hash, word) => (Math.imul(hash, 31) + word) | 0, 0) || null;
  }

  const times = [];
  const perform = eval(act);
  for (let k = 0; k < repeats + 2; k++) {
    await sleep(40 + 17 * Math.random()); // events must not keep time with the screen
    const [before, start] = [signature(), performance.now()];
    perform(k);
    do await afterFrame();
    while ([before, null].includes(signature()) && performance.now() - start < 30000);
    times.push(performance.now() - start);
  }
  return times.slice(2);
};
