// Draws the data-chart attribute of each figure element (see chart_json.cpp). Uses only the API that
// Chart.js 3 and 4 share.
'use strict';

const colours =
    ['#1f6fb2', '#d9730d', '#1a936f', '#b5487f', '#6b5bc4', '#8a6d1f', '#3aa6c9', '#5d6975'];
const [textColour, mutedColour, gridColour, highlightColour] =
    ['#1c2530', '#55616e', '#e4e8ec', '#17714a'];
const fontFamily = getComputedStyle(document.body).fontFamily;
const [printWidth, halfPrintWidth] = [680, 326];  // fits both A4 and Letter
const getColour = (index) => colours[index % colours.length];
const appendBasis = (text, basis) => basis === 'measured' ? text : `${text} (${basis})`;
const formatTick = (value) => value.toLocaleString('en', {maximumSignificantDigits: 6});

function setFont(context, colour, align, weight = '') {
  Object.assign(context, {
    font: `${weight} 12px ${fontFamily}`,
    fillStyle: colour,
    textAlign: align,
    textBaseline: 'middle',
  });
}

const measureMaxWidth = (context, texts) =>
    Math.max(0, ...texts.map((text) => context.measureText(text).width));

// The white outline keeps the text legible over grid lines.
function drawText(context, text, x, y) {
  Object.assign(context, {strokeStyle: '#fff', lineWidth: 3, lineJoin: 'round'});
  context.setLineDash([]);
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

// Removes the middle, because similar names usually differ at one end.
function truncateToWidth(context, text, width) {
  const characters = [...text];
  for (let keep = Math.min(characters.length >> 1, 100);
       keep > 1 && context.measureText(text).width > width; --keep) {
    text = `${characters.slice(0, keep - 1).join('')}…${characters.slice(1 - keep).join('')}`;
  }
  return text;
}

function drawSegments(context, colour, dashes, ...segments) {
  Object.assign(context, {strokeStyle: colour, lineWidth: 1.25});
  context.setLineDash(dashes);
  context.beginPath();
  for (const [x1, y1, x2, y2] of segments) {
    context.moveTo(x1, y1);
    context.lineTo(x2, y2);
  }
  context.stroke();
}

// Solid for measured, dotted for supplied and hatched for projected, which works in greyscale.
function makeFill(colour, basis) {
  if (basis === 'measured') {
    return colour;
  }
  const tile = Object.assign(document.createElement('canvas'), {width: 6, height: 6});
  const context = tile.getContext('2d');
  context.fillStyle = colour + (basis === 'supplied' ? 'b0' : '30');
  context.fillRect(0, 0, 6, 6);
  if (basis === 'supplied') {
    context.clearRect(2, 2, 1, 1);
  } else {
    drawSegments(context, colour, [], [-3, 3, 3, -3], [0, 6, 6, 0], [3, 9, 9, 3]);
  }
  return context.createPattern(tile, 'repeat');
}

const withSavedContext = (draw) => (chart) => {
  chart.ctx.save();
  draw(chart, chart.ctx, chart.chartArea);
  chart.ctx.restore();
};

// The legend is HTML, so long names wrap and do not shrink the plot.
function addLegend(figure, entries) {
  const legend = Object.assign(document.createElement('p'), {className: 'legend'});
  entries.forEach((text, index) => {
    const entry = Object.assign(document.createElement('span'), {textContent: text});
    entry.style.setProperty('--swatch', getColour(index));
    legend.append(entry);
  });
  figure.prepend(legend);
}

// Labels are drawn beside their bars, or above them if the chart is too narrow.
function makeBarConfig(spec, context, width) {
  setFont(context, textColour, 'left', 'bold');
  const labelWidth = measureMaxWidth(context, spec.groups.map((group) => group.label));
  const isLabelBeside = width > 560 && labelWidth < 0.45 * width;
  const seriesCount = Math.max(spec.series.length, 1);
  const barsPerGroup = spec.stacked ? 1 : seriesCount;
  const thickness = barsPerGroup > 1 ? 15 : 18;
  const groupHeight = barsPerGroup * thickness + (isLabelBeside ? 10 : 27);
  const formatBarText = (bar) => appendBasis(bar.text, bar.basis);
  const texts =
      spec.groups.flatMap((group) => group.bars.filter((bar) => bar?.text).map(formatBarText));
  setFont(context, textColour, 'left');
  const textWidth = measureMaxWidth(context, texts);
  // An unbounded or very wide range is clipped, so that it does not compress the bars.
  const allBars = spec.groups.flatMap((group) => group.bars.filter(Boolean));
  const maxExtent = 2 * Math.max(...allBars.map((bar) => bar.value));

  const annotate = (chart, area, bar, {x, y}) => {
    let end = x;
    if (!spec.stacked && bar.low !== bar.high) {
      const low = chart.scales.x.getPixelForValue(bar.low);
      const high = chart.scales.x.getPixelForValue(bar.high ?? chart.scales.x.max * 2);
      end = Math.min(high, area.right);
      const caps = [low, high].filter((at) => at <= end).map((at) => [at, y - 4, at, y + 4]);
      drawSegments(context, textColour, [], [low, y, end, y], ...caps);
    }
    setFont(context, textColour, 'left');
    drawText(context, bar.text && formatBarText(bar), end + 6, y + 1);
  };
  const labels = withSavedContext((chart, _, area) => {
    if (spec.reference !== null) {
      const x = chart.scales.x.getPixelForValue(spec.reference);
      drawSegments(context, mutedColour, [4, 3], [x, area.top, x, area.bottom]);
    }
    spec.groups.forEach((group, row) => {
      const y = chart.scales.y.getPixelForValue(row);
      setFont(context, textColour, isLabelBeside ? 'right' : 'left',
              group.isHighlighted ? 'bold' : '');
      if (isLabelBeside) {
        drawText(context, group.label, area.left - 8, y + 1);
      } else {
        drawText(context, truncateToWidth(context, group.label, width - area.left - 4),
                 area.left + 1, y - barsPerGroup * thickness / 2 - 8);
      }
      group.bars.forEach((bar, series) => {
        if (bar) {
          annotate(chart, area, bar, chart.getDatasetMeta(series).data[row]);
        }
      });
    });
  });

  const datasets = Array.from({length: seriesCount}, (_, series) => {
    const colour = (group) =>
        group.isHighlighted && seriesCount === 1 ? highlightColour : getColour(series);
    return {
      data: spec.groups.map((group) => group.bars[series]?.value ?? null),
      backgroundColor: spec.groups.map(
          (group) => makeFill(colour(group), group.bars[series]?.basis ?? 'measured')),
      barThickness: thickness,
    };
  });
  return {
    height: spec.groups.length * groupHeight + 40,
    legend: spec.series,
    type: 'bar',
    data: {labels: spec.groups.map((group) => group.label), datasets},
    plugins: [{id: 'labels', afterDatasetsDraw: labels}],
    options: {
      indexAxis: 'y',
      layout: {padding: {top: 8, left: isLabelBeside ? labelWidth + 8 : 0, right: textWidth + 8}},
      scales: {
        x: {
          stacked: spec.stacked,
          beginAtZero: true,
          suggestedMax: Math.max(
              spec.reference ?? 0,
              ...allBars.map((bar) => Math.min(bar.high ?? maxExtent, maxExtent))),
          ticks: {callback: formatTick, maxTicksLimit: 7, maxRotation: 0},
        },
        y: {display: false, stacked: spec.stacked},
      },
    },
    axisTitle: spec.axis,
  };
}

// Draws each label at the nearest position that overlaps no point and no earlier label.
function labelPoints(chart, context, area, spec) {
  const points = spec.lines.flatMap((line, index) => line.points.map((point) => ({
    x: chart.scales.x.getPixelForValue(point.x),
    y: chart.scales.y.getPixelForValue(point.y),
    label: truncateToWidth(context, point.label, 120),
    colour: getColour(index),
  })));
  const occupied = points.map(({x, y}) => ({left: x - 5, right: x + 5, y}));
  const isFree = (box) => box.left > area.left && box.right < chart.width && box.y > area.top &&
      box.y < area.bottom - 6 && !occupied.some((other) =>
          box.left < other.right && other.left < box.right && Math.abs(box.y - other.y) < 11);
  for (const {x, y, label, colour} of points) {
    setFont(context, colour, 'left');
    const width = context.measureText(label).width;
    const box = [0, 12, -12, 24, -24, 36, 48]
        .flatMap((offset) => [x + 9, x - 9 - width].map(
            (left) => ({left, right: left + width, y: y + offset})))
        .find(isFree);
    if (box) {
      occupied.push(box);
      if (box.y !== y) {
        drawSegments(context, colour + '80', [], [x, y, x + (box.left > x ? 8 : -8), box.y]);
      }
      drawText(context, label, box.left, box.y);
    }
  }
}

function drawMarkers(chart, context, area, spec) {
  spec.markers.forEach((marker, index) => {
    const x = chart.scales.x.getPixelForValue(marker.x);
    const y = area.top - 9 - 14 * index;
    const toTheLeft = x > (area.left + area.right) / 2;
    drawSegments(context, mutedColour, index === 0 ? [] : [4, 3], [x, y - 6, x, area.bottom]);
    setFont(context, textColour, toTheLeft ? 'right' : 'left');
    context.fillText(marker.label, x + (toTheLeft ? -4 : 4), y);
  });
}

// Steps of 1, 2 and 5 over a short span, and powers of ten over a long one.
function setLogarithmicTicks(scale) {
  const steps = scale.max / scale.min > 300 ? [1] : [1, 2, 5];
  const values = [];
  for (let power = Math.floor(Math.log10(scale.min)); 10 ** power <= scale.max; ++power) {
    values.push(...steps.map((step) => step * 10 ** power));
  }
  const visible = values.filter((value) => value >= scale.min && value <= scale.max);
  if (visible.length > 1) {
    scale.ticks = visible.map((value) => ({value}));
  }
}

function makePlotConfig(spec) {
  const dashes = {measured: [], supplied: [10, 3], projected: [3, 4]};
  const datasets = spec.lines.flatMap((line, index) => {
    const colour = {borderColor: getColour(index), backgroundColor: getColour(index)};
    return [
      {...colour, data: line.vertices, showLine: true, borderWidth: 2, pointRadius: 0,
       borderDash: dashes[line.basis]},
      {...colour, data: line.points, pointRadius: 4, pointStyle: index % 2 ? 'rectRot' : 'circle'},
    ];
  });
  const scale = (axis) => ({
    ticks: {callback: formatTick, maxRotation: 0, maxTicksLimit: 8, autoSkipPadding: 12},
    ...axis.logarithmic ? {type: 'logarithmic', afterBuildTicks: setLogarithmicTicks} :
                          {type: 'linear'},
  });
  const notes = withSavedContext((...args) => {
    drawMarkers(...args, spec);
    labelPoints(...args, spec);
  });
  return {
    height: 290 + 14 * spec.markers.length,
    legend: spec.lines.map((line) => appendBasis(line.name, line.basis)),
    type: 'scatter',
    data: {datasets},
    plugins: [{id: 'notes', afterDatasetsDraw: notes}],
    options: {
      layout: {padding: {top: 6 + 14 * spec.markers.length, right: 8}},
      scales: {
        x: {...scale(spec.x), bounds: 'data'},
        y: {...scale(spec.y), title: {display: true, text: spec.y.title}},
      },
    },
    axisTitle: spec.x.title,
  };
}

// Recreates the chart, because its layout depends on the width.
function drawFigure(figure, width) {
  const spec = JSON.parse(figure.dataset.chart);
  const canvas = figure.querySelector('canvas');
  Chart.getChart(canvas)?.destroy();
  const {height, legend, axisTitle, ...config} =
      (spec.kind === 'bars' ? makeBarConfig : makePlotConfig)(spec, canvas.getContext('2d'), width);
  if (!figure.dataset.drawn) {
    addLegend(figure, legend);
    canvas.after(
        Object.assign(document.createElement('p'), {className: 'axis', textContent: axisTitle}));
  }
  Object.assign(canvas, {width, height});
  Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
  new Chart(canvas, config);
  figure.dataset.drawn = width;
}

Object.assign(Chart.defaults, {
  animation: false,
  responsive: false,
  maintainAspectRatio: false,
  events: [],
  color: mutedColour,
  borderColor: gridColour,
  devicePixelRatio: Math.max(devicePixelRatio, 2),  // sharp in print too
});
Chart.defaults.font.family = fontFamily;
Chart.defaults.plugins.legend.display = false;

// The details element elements are open in the file, so that everything is visible without JavaScript.
const collapsibles = [...document.querySelectorAll('details')];
const setOpen = (elements, open) => elements.forEach((element) => element.open = open);
setOpen(collapsibles, false);

const figures = [...document.querySelectorAll('figure')];
const getScreenWidth = (figure) => figure.parentNode.clientWidth;
let openedForPrint = null;  // a list, while the page is being printed
let timer;

// Draws one chart per task, so that the page is displayed before all charts are drawn.
function drawForScreen() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const next = figures.find((figure) => figure.dataset.drawn !== `${getScreenWidth(figure)}`);
    if (next && !openedForPrint) {
      drawFigure(next, getScreenWidth(next));
      drawForScreen();
    }
  });
}

addEventListener('resize', drawForScreen);
addEventListener('beforeprint', () => {
  openedForPrint ??= collapsibles.filter((element) => !element.open);
  setOpen(openedForPrint, true);
  for (const figure of figures) {
    const isHalfWidth = figure.parentNode.matches('.half-width:not(:only-child)');
    drawFigure(figure, isHalfWidth ? halfPrintWidth : printWidth);
  }
});
addEventListener('afterprint', () => {
  setOpen(openedForPrint ?? [], false);
  openedForPrint = null;
  drawForScreen();
});
drawForScreen();
