"use strict";(self.rspackChunkscaup_grid=self.rspackChunkscaup_grid||[]).push([[884],{18(r,e,o){var t=o(19),a=o.n(t),i=o(20),n=(o.n(i))()(a());n.push([r.id,`.scaup-grid {
  --scaup-grid-line: var(--jp-border-width) solid var(--jp-border-color2);
}

/* The saved table takes the grid's height, so that the notebook does not jump between the two. */
.scaup-grid-saved > div > div:first-child {
  max-height: 480px;
  width: fit-content;
  max-width: 100%;
}

.scaup-grid-saved thead {
  position: sticky;
  top: 0;
  z-index: 1;
  background: var(--jp-layout-color0);
  box-shadow: 0 1px var(--jp-border-color1);
}

.scaup-grid-viewport {
  position: relative;
  box-sizing: border-box;
  width: fit-content;
  max-width: 100%;
  overflow: auto;
  overflow-anchor: none;
  border: var(--scaup-grid-line);
  outline: none;
  background: var(--jp-layout-color0);
  color: var(--jp-ui-font-color1);
  font: var(--jp-ui-font-size1) var(--jp-content-font-family);
  font-variant-numeric: tabular-nums;
}

.scaup-grid-viewport:focus {
  border-color: var(--jp-brand-color1);
}

.scaup-grid-sheet {
  position: sticky;
  top: 0;
  width: max-content;
}

.scaup-grid-head,
.scaup-grid-row {
  display: grid;
  grid-template-columns: var(--scaup-grid-columns);
  background: var(--jp-layout-color0);
}

.scaup-grid-head {
  border-bottom: var(--jp-border-width) solid var(--jp-border-color1);
}

.scaup-grid-body {
  user-select: none;
  cursor: default;
}

[aria-busy='true'] .scaup-grid-body {
  opacity: 0.5;
  transition: opacity 0s 0.2s;
  cursor: progress;
}

.scaup-grid-row {
  height: 24px; /* ROW_HEIGHT */
  line-height: 24px;
}

.scaup-grid-stripe {
  background: var(--jp-rendermime-table-row-background);
}

.scaup-grid-number {
  position: sticky;
  left: 0;
  z-index: 1;
  padding-right: 8px;
  background: inherit;
  color: var(--jp-content-font-color2);
  font-size: 11px;
  text-align: right;
}

.scaup-grid-cell {
  padding: 0 8px;
}

.scaup-grid-cell,
.scaup-grid-label,
.scaup-grid-caption,
.scaup-grid-missing {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: pre;
}

.scaup-grid-numeric {
  text-align: right;
}

.scaup-grid-live:focus-within .scaup-grid-cell[aria-selected='true'] {
  background: color-mix(in srgb, var(--jp-brand-color1) 18%, transparent);
}

.scaup-grid-viewport:focus .scaup-grid-cursor {
  box-shadow: inset 0 0 0 1px var(--jp-brand-color1);
}

.scaup-grid-dim {
  opacity: 0.55;
}

.scaup-grid-spaces {
  background: rgb(128 128 128 / 30%);
}

.scaup-grid-header {
  position: relative;
  padding: 6px 8px;
}

.scaup-grid-title {
  cursor: pointer;
  user-select: none;
}

.scaup-grid-name {
  display: flex;
  height: 18px;
  font-weight: bold;
}

.scaup-grid-numeric .scaup-grid-name {
  justify-content: flex-end;
}

.scaup-grid-title:hover .scaup-grid-name,
.scaup-grid-arrow {
  color: var(--jp-brand-color1);
}

.scaup-grid-arrow:not(:empty) {
  padding-left: 4px;
}

.scaup-grid-caption,
.scaup-grid-missing,
.scaup-grid-footer,
.scaup-grid-note {
  color: var(--jp-content-font-color2);
  font-size: 11px;
  line-height: 14px;
}

.scaup-grid-missing {
  color: var(--jp-warn-color0);
}

.scaup-grid-summary {
  height: 54px;
  margin: 4px 0;
}

.scaup-grid-bins,
.scaup-grid-top {
  display: flex;
  gap: 1px;
  align-items: flex-end;
  height: 22px;
  margin-bottom: 3px;
}

.scaup-grid-bar {
  background: var(--jp-brand-color1);
  opacity: 0.75;
}

.scaup-grid-bins .scaup-grid-bar {
  flex: 1;
}

.scaup-grid-top {
  background: linear-gradient(transparent 12px, var(--jp-layout-color2) 12px);
}

.scaup-grid-top .scaup-grid-bar {
  height: 10px;
}

.scaup-grid-filter,
.scaup-grid-button {
  box-sizing: border-box;
  padding: 1px 6px;
  border: var(--scaup-grid-line);
  border-radius: 3px;
  background: none;
  color: inherit;
  font: inherit;
  font-size: 11px;
}

.scaup-grid-filter {
  display: block;
  width: 100%;
}

.scaup-grid-filter:focus,
.scaup-grid-filter:not(:placeholder-shown),
.scaup-grid-button:hover {
  border-color: var(--jp-brand-color1);
  outline: none;
}

.scaup-grid-resize {
  position: absolute;
  inset: 0 0 0 auto;
  width: 5px;
  cursor: col-resize;
}

.scaup-grid-resize:hover {
  background: var(--jp-border-color2);
}

.scaup-grid-footer {
  display: flex;
  flex-wrap: wrap;
  gap: 4px 10px;
  align-items: baseline;
}

.scaup-grid-footer,
.scaup-grid-note:not(:empty) {
  margin: 4px 6px;
}

.scaup-grid-error {
  color: var(--jp-error-color1);
}

/* An untrusted notebook shows a chart as its PNG, which is drawn on white. This keeps the hues and swaps light for dark. */
[data-jp-theme-light='false'] img.scaup-chart {
  filter: invert(0.933) hue-rotate(180deg);
}

.scaup-grid-queries {
  margin-top: 4px;
  color: var(--jp-ui-font-color2);
  font: var(--jp-ui-font-size1) var(--jp-content-font-family);
}

.scaup-grid-query {
  margin-left: 6px;
  padding: 1px 8px;
  border: var(--jp-border-width) solid var(--jp-border-color2);
  border-radius: var(--jp-border-radius);
  background: none;
  color: var(--jp-ui-font-color1);
  font: inherit;
  cursor: pointer;
}

.scaup-grid-query:hover {
  background: var(--jp-layout-color2);
}

.scaup-grid-cited:focus {
  outline: 2px solid var(--jp-brand-color1);
  outline-offset: -2px;
}

.scaup-grid-magic {
  color: var(--jp-mirror-editor-meta-color);
}
`,""]),o.d(e,{},{A:n})},20(r){r.exports=function(r){var e=[];return e.toString=function(){return this.map(function(e){var o="",t=void 0!==e[5];return e[4]&&(o+="@supports (".concat(e[4],") {")),e[2]&&(o+="@media ".concat(e[2]," {")),t&&(o+="@layer".concat(e[5].length>0?" ".concat(e[5]):""," {")),o+=r(e),t&&(o+="}"),e[2]&&(o+="}"),e[4]&&(o+="}"),o}).join("")},e.i=function(r,o,t,a,i){"string"==typeof r&&(r=[[null,r,void 0]]);var n={};if(t)for(var s=0;s<this.length;s++){var c=this[s][0];null!=c&&(n[c]=!0)}for(var p=0;p<r.length;p++){var d=[].concat(r[p]);t&&n[d[0]]||(void 0!==i&&(void 0===d[5]||(d[1]="@layer".concat(d[5].length>0?" ".concat(d[5]):""," {").concat(d[1],"}")),d[5]=i),o&&(d[2]&&(d[1]="@media ".concat(d[2]," {").concat(d[1],"}")),d[2]=o),a&&(d[4]?(d[1]="@supports (".concat(d[4],") {").concat(d[1],"}"),d[4]=a):d[4]="".concat(a)),e.push(d))}},e}},19(r){r.exports=function(r){return r[1]}},12(r){var e=[];function o(r){for(var o=-1,t=0;t<e.length;t++)if(e[t].identifier===r){o=t;break}return o}function t(r,t){for(var a={},i=[],n=0;n<r.length;n++){var s=r[n],c=t.base?s[0]+t.base:s[0],p=a[c]||0,d="".concat(c," ").concat(p);a[c]=p+1;var u=o(d),l={css:s[1],media:s[2],sourceMap:s[3],supports:s[4],layer:s[5]};if(-1!==u)e[u].references++,e[u].updater(l);else{var g=function(r,e){var o=e.domAPI(e);return o.update(r),function(e){e?(e.css!==r.css||e.media!==r.media||e.sourceMap!==r.sourceMap||e.supports!==r.supports||e.layer!==r.layer)&&o.update(r=e):o.remove()}}(l,t);t.byIndex=n,e.splice(n,0,{identifier:d,updater:g,references:1})}i.push(d)}return i}r.exports=function(r,a){var i=t(r=r||[],a=a||{});return function(r){r=r||[];for(var n=0;n<i.length;n++){var s=o(i[n]);e[s].references--}for(var c=t(r,a),p=0;p<i.length;p++){var d=o(i[p]);0===e[d].references&&(e[d].updater(),e.splice(d,1))}i=c}}},14(r){var e={};r.exports=function(r,o){var t=function(r){if(void 0===e[r]){var o=document.querySelector(r);if(window.HTMLIFrameElement&&o instanceof window.HTMLIFrameElement)try{o=o.contentDocument.head}catch(r){o=null}e[r]=o}return e[r]}(r);if(!t)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");t.appendChild(o)}},16(r){r.exports=function(r){var e=document.createElement("style");return r.setAttributes(e,r.attributes),r.insert(e,r.options),e}},15(r,e,o){r.exports=function(r){var e=o.nc;e&&r.setAttribute("nonce",e)}},13(r){r.exports=function(r){if("u"<typeof document)return{update:function(){},remove:function(){}};var e=r.insertStyleElement(r);return{update:function(o){var t,a,i;t="",o.supports&&(t+="@supports (".concat(o.supports,") {")),o.media&&(t+="@media ".concat(o.media," {")),(a=void 0!==o.layer)&&(t+="@layer".concat(o.layer.length>0?" ".concat(o.layer):""," {")),t+=o.css,a&&(t+="}"),o.media&&(t+="}"),o.supports&&(t+="}"),(i=o.sourceMap)&&"u">typeof btoa&&(t+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(i))))," */")),r.styleTagTransform(t,e,r.options)},remove:function(){var r;null===(r=e).parentNode||r.parentNode.removeChild(r)}}}},17(r){r.exports=function(r,e){if(e.styleSheet)e.styleSheet.cssText=r;else{for(;e.firstChild;)e.removeChild(e.firstChild);e.appendChild(document.createTextNode(r))}}},11(r,e,o){var t=o(12),a=o.n(t),i=o(13),n=o.n(i),s=o(14),c=o.n(s),p=o(15),d=o.n(p),u=o(16),l=o.n(u),g=o(17),f=o.n(g),h=o(18),v={};v.styleTagTransform=f(),v.setAttributes=d(),v.insert=c().bind(null,"head"),v.domAPI=n(),v.insertStyleElement=l(),a()(h.A,v),h.A&&h.A.locals&&h.A.locals}}]);