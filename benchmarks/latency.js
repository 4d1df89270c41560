// Milliseconds from the next input event to the end of the first frame in which the picture is new.
({ type, picture }) => {
  const probe = new OffscreenCanvas(160, 120).getContext("2d", { willReadFrequently: true });
  const afterFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

  function signature() {
    const node = document.querySelector(picture);
    if (!node || node.complete === false) return null;
    if (node.dataset.scenes) return node.dataset.scenes;
    probe.clearRect(0, 0, 160, 120);
    probe.drawImage(node, 0, 0, 160, 120);
    const words = new Uint32Array(probe.getImageData(0, 0, 160, 120).data.buffer);
    return words.reduce((hash, word) => (Math.imul(hash, 31) + word) | 0, 0) || null;
  }

  const before = signature();
  window.stopwatch = new Promise((heard) => {
    document.addEventListener(type, () => heard(performance.now()), { capture: true, once: true });
  }).then(async (start) => {
    do await afterFrame();
    while ([before, null].includes(signature()) && performance.now() - start < 60000);
    return performance.now() - start;
  });
};
