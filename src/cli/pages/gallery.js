// Plays sheets and runs of frames, while they are in sight. A frame's `file` counts among its figure's links.
const inSight = new Set();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
});

function play(canvas) {
  const [animations, links, images] = [JSON.parse(canvas.dataset.animations), canvas.parentElement.querySelectorAll("nav a"), []];
  const image = (file) => (images[file] ??= Object.assign(new Image(), { src: links[file].href }));
  const choice = document.createElement("select");
  choice.append(...animations.map(({ name }) => new Option(name)));
  if (animations.length > 1) canvas.after(Object.assign(choice, { ariaLabel: "Animation" }));
  let shown;
  const step = (now) => {
    requestAnimationFrame(step);
    if (!inSight.has(canvas)) return;
    const { size, fps, frames } = animations[choice.selectedIndex];
    const frame = frames[Math.floor((now / 1000) * fps) % frames.length];
    if (!shown) frames.forEach(({ file }) => image(file));
    if (frame === shown || !image(frame.file).naturalWidth) return;
    const [x, y, width, height] = frame.region ?? [0, 0, ...size];
    [canvas.width, canvas.height, shown] = [...size, frame];
    canvas.getContext("2d").drawImage(image(frame.file), x, y, width, height, ...frame.corner, width, height);
  };
  observer.observe(canvas);
  requestAnimationFrame(step);
}

document.querySelectorAll("canvas").forEach(play);
