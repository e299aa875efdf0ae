// The slider and the play button under each model's film.
const FRAME_MS = 450;

for (const film of document.querySelectorAll(".film")) {
  const frames = [...film.querySelectorAll("img")];
  const [button, slider, caption] = ["button", "input", "figcaption span"].map((part) => film.querySelector(part));
  const label = button.getAttribute("aria-label");
  let timer = null;

  function show(moment) {
    frames.forEach((frame, i) => (frame.hidden = i !== moment));
    slider.value = moment;
    caption.textContent = frames[moment].dataset.caption;
    slider.setAttribute("aria-valuetext", caption.textContent);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, FRAME_MS) : null;
    button.textContent = playing ? "Pause" : "Play";
    button.setAttribute("aria-label", label.replace("Play", button.textContent));
  }

  const atEnd = () => slider.valueAsNumber === frames.length - 1;

  function advance() {
    show(slider.valueAsNumber + 1);
    if (atEnd()) setPlaying(false);
  }

  button.addEventListener("click", () => {
    if (atEnd()) show(0);
    setPlaying(timer === null);
  });
  slider.addEventListener("input", () => {
    setPlaying(false);
    show(slider.valueAsNumber);
  });
  show(frames.length - 1);
  film.querySelector(".controls").hidden = frames.length < 2;
}
