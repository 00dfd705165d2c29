function p(t,e,...n){let s=document.createElement(t);return e&&(s.className=e),y(s,...n),s}function y(t,...e){t.replaceChildren(
...e.flatMap(n=>n||[]))}function x(t){return document.getElementById(t)}function S(t,e,...n){let s=p("button",t,...n);return s.
addEventListener("click",e),s}function B(t,e){return Object.assign(t,{ariaLabel:e,title:e})}function st(t,e){let n=e.map(
({name:s})=>new Option(s));return e.length>0&&Object.assign(p("optgroup","",...n),{label:t})}function T(t,e="span"){return p(
e,"name",t)}function G(t){let e=p("span","swatch");return e.style.background=t,e}function Ce(t){let e=p("span","");return e.
style.width=`${100*Math.max(0,Math.min(1,t))}%`,p("span","meter",e)}function A(t){return t.toLocaleString("en-US")}function D(t,e=3){
let n=Math.abs(t),s=n>=1e4;return(n>=1e12||n<.001&&n>0?t.toExponential(e-1):(t+0).toLocaleString("en-US",n>=10**e||Number.
isInteger(t)?{useGrouping:s,maximumFractionDigits:0}:{useGrouping:s,maximumSignificantDigits:e})).replaceAll("-","\u2212")}
function V(t){return`${Math.round(100*Number(t.toFixed(2)))}%`}function C(t,e){return`${A(t)} ${e}${t===1?"":"s"}`}function $t(t){
let[e,n]=[t.parentElement,x("main")],s=getComputedStyle(n).position==="sticky",o=s?n.getBoundingClientRect().bottom:e.getBoundingClientRect().
top,[r,i]=[t.getBoundingClientRect().top-o,innerHeight-o];t.hidden||r>=-1&&r<.6*i||(s?t.scrollIntoView():e.scrollBy(0,r-
.3*i))}function _e(){return new Promise(t=>setTimeout(t))}function Nt(t,e){let n=Object.assign(p("a",""),{href:URL.createObjectURL(
t),download:e});n.click(),setTimeout(()=>URL.revokeObjectURL(n.href),6e4)}var ee=matchMedia("(prefers-color-scheme: dark)");function ne(){let t=getComputedStyle(document.documentElement),[e,n,s,
o,r]=["ground","ink","muted","faint","accent"].map(i=>t.getPropertyValue(`--${i}`).trim());return{dark:ee.matches,ground:e,
ink:n,muted:s,faint:o,accent:r,font:t.fontFamily}}var f={variable:null,classes:null,given:null,naming:"classes",regions:[],
ownLevel:0,firstLevel:0,levels:1,beneath:null,past:[],future:[],filters:new Map,span:null,shown:null,split:null,paths:!0,
against:null,selection:[],fade:!0,focus:-1,hover:-1,active:0,lasso:!1,theme:ne()},Re=[];function v(t,e){Re.push([t,e]),e()}
function k(t){let e={...f};Object.assign(f,t);for(let[n,s]of Re)n.some(o=>e[o]!==f[o])&&s()}function pt(t){k({variable:t})}
function se(){let{selection:t,given:e,filters:n,against:s}=f;return{selection:t,given:e,filters:n,against:s}}function F(t){
k({...t,past:[...f.past.slice(-29),se()],future:[]})}function z(t){t.length>0?F({selection:t,fade:!0,focus:-1}):f.selection.
length>0&&F({selection:t})}function oe(){let{past:t,future:e}=f;t.length>0&&k({...t.at(-1),past:t.slice(0,-1),future:[...e,
se()]})}function Ct(){let{past:t,future:e}=f;e.length>0&&k({...e.at(-1),past:[...t,se()],future:e.slice(0,-1)})}function Y({
labels:t}){return f.given?[...t,f.given]:t}var ds=5e4;function ps({values:t,hasAbsences:e,log:n}){let[s,o,r,i]=[1/0,-1/0,0,!0],c=Math.ceil(t.length*t[0].length/ds),
a=[];for(let w of t)for(let d of w)!Number.isFinite(d)||e&&d===0||(i&&=Number.isInteger(d),s=Math.min(s,d),o=Math.max(o,
d),r++%c===0&&a.push(d));if(r===0)return{low:1,high:2,cut:[!1,!1],whole:i};let l=Float64Array.from(a).sort(),h=Math.floor(
l.length/100),[m,u]=[l[h],l[l.length-1-h]],g=[m-s,o-u].map(w=>h>0&&u>m&&w>(u-m)/2);return e&&!n&&([s,g[0]]=[0,!1]),{low:g[0]?
m:s,high:g[1]?u:o,cut:g,whole:i}}function gs(t){let e=s=>parseInt(s.slice(3,5),16),n=t.filter(s=>e(s)>60);return n.length>=
t.length/2?n:t}function Rt({classes:t,unassigned:e},n){return n<t.length&&n!==e}function re({palette:t,ramp:e,ring:n},s){
if(!s)return{colors:[f.theme.accent],ticks:[],indexOf:()=>0};if(s.kind==="classes"){let{codes:I}=s,j=s.colors??t;return{
colors:j,ticks:[],indexOf:$=>Rt(s,I[$])?I[$]%j.length:-1}}let{values:o,range:r,hasAbsences:i,log:c}=s,{low:a,high:l,cut:h,
whole:m}=r?{low:r[0],high:r[1],cut:[],whole:!1}:ps(s),u=(I,j,H)=>({colors:I,ticks:j,ordered:s.kind==="numbers",indexOf($,P){
let W=(o[P]??o[0])[$];return!Number.isFinite(W)||i&&W===0?-1:Math.round(Math.max(0,Math.min(1,H(W)))*(I.length-1))}});if(s.
kind==="angles"){let[I,j]=a<-1?[-.5,["\u2212\u03C0","0","\u03C0"]]:[0,["0","\u03C0","2\u03C0"]];return u(n,j,H=>((H/(2*Math.
PI)-I)%1+1)%1)}let[g,w]=c?[Math.log,Math.exp]:[Number,Number],[d,b]=[g(a),g(l)-g(a)||g(2)],M=Math.min(15,3+Math.max(0,Math.
round(Math.log10(Math.abs(d/b))))),[E,L,N]=[a,w(d+b/2),l>a?l:w(d+b)].map(I=>D(m&&l-a>20?Math.round(I):I,M)),_=[(h[0]?"\u2264 ":
"")+E,L,(h[1]?"\u2265 ":"")+N],R=f.theme.dark?gs(e):e;return u(R,_,I=>(g(I)-d)/b)}var _t;function Z(t){let{variable:e,theme:n}=f;
return(_t?.variable!==e||_t.theme!==n)&&(_t={variable:e,theme:n,coloring:re(t.manifest,e)}),_t.coloring}function ot(t,e,n=f.
active){let{colors:s,indexOf:o}=Z(t);return s[o(e,n)]??f.theme.faint}function U(t,e,n){let{classes:s,codes:o,short:r}=e,
i=new Uint32Array(s.length+1);for(let m of o)i[m]++;let c=[...i.keys()].filter(m=>i[m]>0),a=c.sort((m,u)=>i[u]-i[m]).slice(
0,n).sort((m,u)=>m-u),l=e.colors??t.manifest.palette;return{entries:a.map(m=>({code:m,size:i[m],name:s[m]??"no label",short:r[m]??
"no label",color:Rt(e,m)?l[m%l.length]:f.theme.faint})),unlisted:c.length-a.length}}function Ft({values:t,hasAbsences:e}){
let n=o=>Math.max(...t.map(r=>r.filter(o).length));return[{name:"0",size:e?n(o=>o===0):0},{name:"no value",size:n(o=>!Number.
isFinite(o))}].filter(({size:o})=>o>0).map(o=>({...o,color:f.theme.faint}))}function Pt(t,e){return{kind:"classes",name:"your names",classes:t,short:t,codes:e}}function gt(t){let e=t?.classes.map(
n=>[n,[]])??[];return t?.codes.forEach((n,s)=>n!==t.unassigned&&e[n]?.[1].push(s)),new Map(e.filter(([,n])=>n.length>0))}
function rt({count:t},e){let n=f.given?.classes??[],s=new Map([...new Set([null,...n,...e.keys()])].map((l,h)=>[l,h])),o=f.
given?.codes.map(l=>l<n.length?l+1:0)??new Uint32Array(t);for(let[l,h]of e){let m=s.get(l)??0;for(let u of h)o[u]=m}let r=new Uint8Array(
s.size);for(let l of o)r[l]=1;let i=[...s.keys()].flatMap((l,h)=>l!==null&&r[h]?l:[]),c=new Map(i.map((l,h)=>[s.get(l),h])),
a=o.map(l=>c.get(l)??i.length);return i.length>0?Pt(i,a):null}function Fe(t,e,n,s){if(s===null||e.classes.includes(s))return rt(
t,new Map([[s,gt(e).get(n)??[]]]));let o=e.classes.map(r=>r===n?s:r);return Pt(o,e.codes)}var ie="names";function Pe(t){return new Promise((e,n)=>{t.onsuccess=()=>e(t.result),t.onerror=()=>n(t.error)})}var ae;async function De(t){
if(!ae){let e=indexedDB.open("nembed");e.onupgradeneeded=()=>e.result.createObjectStore(ie,{keyPath:"key"}),ae=Pe(e)}return(await ae).
transaction(ie,t).objectStore(ie)}async function ze(t){return(await Pe((await De("readonly")).getAll(IDBKeyRange.bound(t,
`${t}\uFFFF`)))).sort((n,s)=>s.time-n.time)}async function je(t){let e=await De("readwrite");e.put(t),await new Promise(
(n,s)=>Object.assign(e.transaction,{oncomplete:n,onabort:s}))}function ws(t){let e=f.given;return t?.codes.some((n,s)=>n<t.classes.length&&t.classes[n]!==e?.classes[e.codes[s]])}async function Be(t,e){
let[n,s]=[p("p","muted"),p("div","stack")],[o,r]=[`${t.mapKey}/`,`${t.mapKey}/${t.givenKey}`],[i,c]=[f.given,0],a=async()=>{
let h=await ze(o).catch(()=>[]),m=h.find(u=>u.key===r);return m&&m.time>c&&([i,c]=[m.given,m.time],k({given:m.given})),h},
[l]=await a();if(l?.key!==r&&ws(l?.given)){let h=()=>{F({given:rt(t,gt(l.given))}),y(s)};y(s,p("div","row",p("p","name",
"This browser has other names from an earlier page of this map."),S("",h,"Add them")))}return addEventListener("focus",a),
addEventListener("beforeunload",h=>f.given!==i&&!e()&&h.preventDefault()),v(["given"],async()=>{let{given:h}=f;if(n.hidden=
!h,y(n,"This browser keeps them. Save a file to use them elsewhere."),h!==i){n.ariaBusy="true";try{await je({key:r,time:c=
Date.now(),given:h}),i=h}catch{y(n,p("b","","This browser cannot keep them here, so save a file before you leave."))}h===
f.given&&(n.ariaBusy="false")}}),[n,s]}function Ue(t,e){if(!t)return new Uint32Array;let[n]=t.values,s=i=>e?.codes[i]??0,o=Uint32Array.from(n.keys()).filter(i=>Number.
isFinite(n[i])&&s(i)<(e?.classes.length??1)).sort((i,c)=>s(i)-s(c)||n[i]-n[c]||i-c),r=[];for(let i=1;i<o.length;i++){let[
c,a]=[o[i-1],o[i]];if(!e&&n[c]===n[a])return new Uint32Array;s(c)===s(a)&&r.push(c,a)}return Uint32Array.from(r)}function He(t,e){
return t.filter((n,s)=>e(n)&&e(t[s^1]))}function We(t){return t.filter((e,n)=>n%2===1&&t[n+1]!==e)}var Ge=[...document.querySelectorAll(".blob")];function wt(t,e){let n=atob((Ge[t].textContent??"").split(" ")[e]),s=new Uint8Array(
n.length);for(let o=0;o<n.length;o++)s[o]=n.charCodeAt(o);return new Response(new Blob([s]).stream().pipeThrough(new DecompressionStream(
"deflate")))}async function it(t,e=0){let n=new Uint8Array(await wt(t,e).arrayBuffer()),s=n.length/4,o=new Uint32Array(s);
for(let r=0;r<s;r++)o[r]=n[r]|n[s+r]<<8|n[2*s+r]<<16|n[3*s+r]<<24;return o}async function ce(t){return new Float32Array(
(await it(t)).buffer)}async function Ve({name:t,kind:e,unit:n,about:s,blobs:[o,r]},i){if(t||=i?`label ${i+1}`:"label",e===
"texts")return{kind:e,name:t,texts:await wt(o,0).json()};let c=await it(o);if(e==="classes")return{kind:e,name:t,about:s,
codes:c,...await wt(r,0).json()};let a=c.map((h,m)=>c[(m>>1)+(m&1)*(c.length/2)]),l={name:t,unit:n,about:s,values:[new Float64Array(
a.buffer)]};return e==="levels"?{...l,kind:"numbers",hasAbsences:!0}:{...l,kind:e}}async function bs(t){let e=await wt(t,
0).json(),n=async()=>{let o=await it(t,1),r=new Float32Array(o.buffer,2*o.length),i=0;return e.map(([,,c])=>{let a=o.subarray(
i,i+c);for(let l=1;l<c;l++)a[l]+=a[l-1];return{samples:a,values:r.subarray(i,i+=c)}})},s;return e.map(([o,r,,i],c)=>({name:o,
column:r,offset:i,load:async()=>(await(s??=n()))[c]}))}async function le(t){let[e,n]=await Promise.all([t?.depths,t?.lengths].
map(o=>typeof o=="number"?ce(o):null));return{features:(await Promise.all((t?.blocks??[]).map(bs))).flat().sort((o,r)=>o.
column-r.column),total:t?.total??0,contrast:t?.contrast??"standardized_difference",depths:e,exposures:n??e,commonplace:t?.
commonplace??1/0}}async function xs({views:t,count:e},n){let s=[],o=async(i,c)=>{let a=t.map(h=>h[i]);if(a.every(h=>h===
void 0))return;let l=a.map(h=>h===void 0?new Float32Array(e).fill(NaN):ce(h));s.push({kind:"numbers",values:await Promise.
all(l),...c})};await o("recall",{name:"neighbor recall",range:[0,1],about:"The share of a sample's true neighbors that t\
he map keeps next to it. Trust detail less where it is low."}),await o("novelty",{name:"novelty",about:"Near 1, a sample\
 is like those the map was fitted on. Well above 1 it is not, and its place means little."});let r={unit:"total count",about:"\
A sample's total count, on a log scale.",log:!0};return n&&s.push({kind:"numbers",name:"depth",values:[n],hasAbsences:!0,
...r}),s}function ys(t,e){return t.flatMap(n=>{let s=e.find(({name:r})=>r===n.name),o=n.values[0].every((r,i)=>s&&Math.fround(
Number(tt(s,i)))===r);return s&&o&&s.kind==="numbers"&&Object.assign(s,{...n,values:s.values}),s?o?[]:{...n,name:n.unit??
`the map's ${n.name}`}:n})}function Ke(t){let e=t.map(s=>Ge[s??-1]?.textContent).join(),n=2166136261;for(let s=0;s<e.length;s++)
n=Math.imul(n^e.charCodeAt(s),16777619);return`${e.length}-${n>>>0}`}async function Ms({reference:t}){if(!t)return null;
let e=(await Promise.all(t.columns.map(Ve))).filter(n=>n.kind==="classes");return{...t,labels:e,novel:await it(t.novel)}}
function vs({roles:t,hierarchies:e},n){let s=i=>n.filter(c=>c.kind==="classes").find(c=>c.name===i)??null,o=n.filter(i=>i.
kind!=="classes").find(i=>i.name===t.time)??null,r=s(t.given);return{labels:n.filter(i=>i!==r),given:r&&Pt(r.classes,r.codes),
split:s(t.split),time:o,links:Ue(o,s(t.track)),hierarchies:e.map(i=>i.flatMap(c=>s(c)??[]))}}async function Ye(){let t=JSON.
parse(x("manifest").textContent??""),{count:e,features:n}=t,s=t.names===void 0?null:await wt(t.names,0).json(),o=t.rows===
void 0?null:await it(t.rows),r=await le(n),i=t.views.map(async h=>{let m=await ce(h.positions),u=m.length/h.dims,g=Array.
from({length:h.dims},(w,d)=>m.subarray(d*u,(d+1)*u));return{...h,drawn:g,axes:g.map(w=>w.subarray(0,e))}}),c=await Promise.
all(t.columns.map(Ve)),a=c.filter(h=>h.kind==="texts"),l=c.filter(h=>h.kind!=="texts");return{...r,...vs(t,l),mapKey:Ke(
[t.views[0].positions,t.names]),givenKey:Ke(t.columns.find(({name:h})=>h===t.roles.given)?.blobs??[]),reference:await Ms(
t),manifest:t,texts:a,count:e,nameOf:h=>s?.[h]??String(o?.[h]??h),layouts:await Promise.all(i),measures:ys(await xs(t,r.
depths),l),neighbors:await Promise.all(t.neighbors.map(h=>it(h)))}}function at(t,e){return t.manifest.names===void 0?`Sa\
mple ${t.nameOf(e)}`:t.nameOf(e)}function K({name:t,classes:e,numbered:n},s){return s>=e.length?"no label":n?`${t} ${e[s]}`:
e[s]}async function Ze({count:t,contrast:e,depths:n,manifest:s},{name:o,offset:r,load:i}){let{samples:c,values:a}=await i(),
l=new Float64Array(t);c.forEach((d,b)=>l[d]=a[b]+r);let h={name:o,unit:s.unit,hasAbsences:e!=="standardized_difference"};
if(!n||!s.normalize)return{kind:"numbers",...h,values:[l]};let m=n.filter(d=>d>0).sort(),u=(m[m.length-1>>1]+m[m.length>>
1])/2,g=l.map((d,b)=>d&&Math.log1p(d*u/n[b]));return{kind:"numbers",...h,values:[g],counts:Float32Array.from(l),about:"l\
og(1 + count), with each sample scaled to the median depth."}}function tt(t,e,n=0){if(t.kind==="classes")return t.classes[t.
codes[e]]??null;let s=(t.values[n]??t.values[0])[e];return Number.isFinite(s)?s:null}function he(t){return/^\s*[=+\-@].|^[\t\r]/s.test(t)&&!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(t)}function ks(t){if(typeof t==
"number")return String(t);let e=he(t)?`'${t}`:t;return/[",;\t\r\n]/.test(e)?`"${e.replaceAll('"','""')}"`:e}function Es(t){
for(let e=6;;e++){let n=Number(t.toPrecision(e));if(Math.fround(n)===t)return n}}function fe(t,e){let n=e.map(s=>`${s.map(
ks).join()}
`).join("");Nt(new Blob([/\P{ASCII}/u.test(n)?"\uFEFF":"",n],{type:"text/csv"}),t)}function Xe(t){let[{layouts:e,texts:n,
nameOf:s},o]=[t,Y(t)],r=e.flatMap(({title:a,axes:l})=>l.map((h,m)=>(e.length>1?`${a} `:"")+"xyz"[m])),i=e.flatMap(a=>a.axes),
c=f.selection.map(a=>[s(a),...i.map(l=>Es(l[a])),...o.map(l=>tt(l,a)??""),...n.map(l=>l.texts[a])]);fe("selection.csv",[
["sample",...r,...[...o,...n].map(({name:a})=>a)],...c])}function qe(t){let e=t.map(({feature:s,score:o,inside:r,outside:i,
shareInside:c,shareOutside:a,weight:l},h)=>[h+1,s.name,o,r,i,c,a,l]);fe("markers.csv",[["rank","feature","score","inside",
"outside","share_inside","share_outside","weight"],...e])}function Je({count:t,nameOf:e},n){let s=Array.from({length:t},
(o,r)=>[e(r),tt(n,r)??""]);fe("names.csv",[["sample","region"],...s])}function Ss(t){let e=t.slice(0,t.search(/[\r\n]|$/)).replace(/"[^"]*"/g,""),n=["	",",",";"].find(r=>e.includes(r))??",",
s=new RegExp(`(?:"((?:[^"]|"")*)"|([^${n}\\r\\n]*))(${n}|\\r\\n?|\\n|$)`,"gy"),o=[[]];for(let[,r,i,c]of t.matchAll(s)){let a=r?.
replaceAll('""','"')??i;o[o.length-1].push(a.startsWith("'")&&he(a.slice(1))?a.slice(1):a),c!==n&&o.push([])}return o.filter(
r=>r.length>1)}function Qe({count:t,nameOf:e},n){let[s=[],...o]=Ss(n),r=s.findLastIndex(u=>["region","your names"].includes(
u)),i=r>0?r:s.length-1,c=o.length===t&&o.every((u,g)=>u[0]===e(g)),a=new Map(Array.from({length:c?0:t},(u,g)=>[e(g),g])),
l=new Map,[h,m]=[0,0];return o.forEach((u,g)=>{let[w,d]=[c?g:a.get(u[0]),u[i]?.trim()];if(d){if(w===void 0)return m++;l.
has(d)||l.set(d,[]),l.get(d)?.push(w),h++}}),{groups:l,known:h,unknown:m}}var Os=80,As=500;function tn(t,e,n){let s=Object.assign(p("input",""),{type:"text",maxLength:Os});s.placeholder=s.ariaLabel=
t;let o=()=>{let r=s.value.trim();if(!r)return s.focus();s.value="",s.blur(),n(r)};return s.addEventListener("keydown",r=>r.
key==="Enter"&&!r.isComposing&&o()),{input:s,row:p("div","row",s,S("",o,e))}}function en(t){let e=o=>F({given:rt(t,new Map(
[[o,f.selection]])),selection:[]}),{row:n}=tn("A name for these","Name",e),s=n.appendChild(S("",()=>e(null),"Unname"));return v(
["selection","given"],()=>{let{given:o,selection:r}=f;s.hidden=!o||r.every(i=>o.codes[i]===o.classes.length)}),n}function Ls(t,e,{
name:n,size:s}){let o=a=>F({given:Fe(t,e,n,a)}),r=()=>{let a=tn(`A new name for ${n}`,"OK",o);a.input.value=n,a.input.addEventListener(
"keydown",({key:l})=>l==="Escape"&&a.row.replaceWith(c)),c.replaceWith(a.row),a.input.focus(),a.input.select()},c=p("div",
"entry",S("row",()=>z(gt(e).get(n)??[]),T(n),p("span","number muted",A(s))),B(S("plain",r,"Rename"),`Rename ${n}`),B(S("\
plain",()=>o(null),"\xD7"),`Remove ${n}`));return c}function Ts(t,e){let n=Object.assign(p("input",""),{type:"file",accept:"\
.csv,.tsv,.txt",hidden:!0});return n.addEventListener("change",async()=>{let[s]=n.files??[],{groups:o,known:r,unknown:i}=Qe(
t,await s.text());n.value="",r>0&&F({given:rt(t,o)});let c=i>0?` It also names ${C(i,"sample")} that this page lacks.`:"";
y(e,`${s.name} names ${C(r,"sample")} of this page.`,r>0?c:" It needs a heading, the samples in its first column and the\
ir names in its last.")}),[n,S("",()=>n.click(),"Load names")]}async function nn(t){let[e,n]=[f.given,f.given],[s,o]=[p(
"div","list classes"),p("p","muted")];o.role="status";let r=S("",()=>f.given&&Je(t,e=f.given),"Save names");v(["given"],
()=>{let{given:c}=f;if(n&&f.variable===n&&k({variable:c??t.labels[0]??null}),n=c,r.hidden=s.hidden=!c,y(o),!c)return;let a=U(
t,c,As).entries.filter(({code:l})=>l<c.classes.length);y(s,...a.map(l=>Ls(t,c,l)))});let i=p("div","row wraps",p("h2","l\
ead","Your names"),...Ts(t,o),r);y(x("given"),i,s,o,...await Be(t,()=>f.given===e))}function Dt(t){return t===f.given?"given":t}function ct(t){return f.filters.get(Dt(t))}function et(t,e){let n=ct(t);return!n||
n.names.has(t.classes[e])===n.isolates}function on(t,e,n){let[s,o]=[new Set(n.names),new Map(f.filters)];s.delete(t.classes[e])||
s.add(t.classes[e]),s.size>0?o.set(Dt(t),{...n,names:s}):o.delete(Dt(t)),F({filters:o})}function me(t,e){on(t,e,ct(t)??{
names:new Set,isolates:!1})}function rn(t,e){let n=ct(t);on(t,e,n?.isolates?n:{names:new Set,isolates:!0})}function an(t,e){
let n={names:new Set([t.classes[e]]),isolates:!0};F({variable:t,filters:new Map([[Dt(t),n]]),span:null,fade:!1})}function lt(){
f.filters.size>0&&F({filters:new Map}),k({span:null})}function X(t){return f.shown?.[t]!==0}function ht({count:t},e){let n=[];
for(let s=0;s<t;s++)X(s)&&(!e||e(s))&&n.push(s);return n}function sn({count:t,time:e}){let{filters:n,span:s}=f,o=new Uint8Array(
t).fill(1);for(let r of n.keys()){let i=r==="given"?f.given:r;if(!i)continue;let c=Array.from({length:i.classes.length+1},
(a,l)=>et(i,l));i.codes.forEach((a,l)=>c[a]||(o[l]=0))}return s&&e?.values[0].forEach((r,i)=>r>=s[0]&&r<=s[1]||(o[i]=0)),
o.includes(0)?o:null}function cn(t){v(["filters","span"],()=>k({shown:sn(t)})),v(["given"],()=>f.filters.has("given")&&k(
{shown:sn(t)}))}function Is({classes:t,codes:e},n){let s=new Uint32Array(t.length+1);for(let o of n)s[e[o]]++;return s.findIndex(o=>2*o>
n.length)}function ln(t){let e=x("cluster"),n=t.labels.filter(s=>s.kind==="classes").filter(({profiles:s})=>s);n.length!==
0&&v(["focus","selection","filters","classes"],()=>{let{focus:s,selection:o,filters:r,classes:i}=f,c=i?.profiles?i:n[0],
a=o.length>0||r.size===0?o:ht(t),l=Is(c,s>=0?[s]:a),h=c.profiles?.[l];if(e.hidden=!h,!h)return;let m=h.facts.flatMap(([u,
g])=>[T(u,"dt"),T(g,"dd")]);y(e,p("div","row",T(K(c,l),"h2"),bt(c,l)),p("dl","facts",...m),p("p","muted",c.about??""))})}
function bt({profiles:t},e){let n=t?.[e]?.warning;return n?p("span","warning",n):null}function ue(t,e){let n=p("div",t);return n.style.background=`linear-gradient(to right, ${e.join()})`,n}function $s(t,{values:e}){
let n=Object.assign(p("p","muted"),{role:"status"}),s=()=>{let r=e[f.active]??e[0],[i,c]=o.map(({value:m},u)=>m?Number(m):
[-1/0,1/0][u]),[a,l]=r instanceof Float32Array?[i,c].map(Math.fround):[i,c],h=ht(t,m=>r[m]>=a&&r[m]<=l);y(n,h.length===0&&
"No sample that is shown has such a value."),h.length>0&&z(h)},o=["from","to"].map(r=>{let i=Object.assign(p("input",""),
{type:"number",step:"any",placeholder:r});return i.addEventListener("keydown",({key:c})=>c==="Enter"&&s()),B(i,`Values ${r}`)});
return[p("div","row",...o,S("",s,"Select range")),n]}function hn(t,e){let{colors:n,ticks:s}=Z(t),o=p("div","spread",...s.
map(a=>p("span","number",a))),r=Ft(e).map(({name:a,color:l,size:h})=>p("div","row",G(l),T(a),p("span","number muted",A(h)))),
i=p("p","muted",e.about||(e.unit??""));return{nodes:[p("div","",ue("ramp",n),o),...r,i,...$s(t,e)],refresh(){}}}function Ns(t){let{variable:e}=f;if(!e)return[];if(e.kind==="classes")return[p("span","cut muted",`Colored by ${e.name}`)];
let{colors:n,ticks:s}=Z(t),[o,,r]=s.map(c=>p("span","number",c)),i=p("span","cut unit muted",e.unit??"");return[p("b","c\
ut",e.name),o,ue("bar",n),r,i]}function fn(t){let[e,n]=[p("div","row"),p("span","number")],s=p("div","row",n,S("plain",lt,
"Unhide"));y(x("key"),e,s),v(["variable","theme"],()=>y(e,...Ns(t))),v(["shown"],()=>{s.hidden=!f.shown,y(n,`${A(f.shown?.
reduce((o,r)=>o-r,t.count)??0)} hidden`)})}function nt(t){let e=Math.imul(t+1,2654435761);return e=Math.imul(e^e>>>15,2246822507),(Math.imul(e^e>>>13,3266489909)>>>
0)/2**32}var zt=class{width=1;height=1;zoom=1;center=[0,0];yaw=0;pitch=0;leastZoom=.25;constructor(e,n,s=e[0].length){let o=e[0].
length;this.count=s;let r=n.map(([l,h])=>(l+h)/2);this.fitted=new Uint8Array(o).fill(1);let i=Math.max(...n.map(([l,h])=>h-
l));e.forEach((l,h)=>l.forEach((m,u)=>{Math.abs(m-r[h])>(n[h][1]-n[h][0])/2+i/100&&(this.fitted[u]=0)}));let c=0;for(let l=0;l<
o;l++){let h=0;for(let m=0;m<e.length;m++)h+=(e[m][l]-r[m])**2;c=Math.max(c,h)}let a=Math.sqrt(c)||1;this.extent=i/a||1,
this.leastZoom*=Math.min(1,this.extent),this.solid=e.length===3,this.points=new Float32Array(3*o),e.forEach((l,h)=>l.forEach(
(m,u)=>this.points[3*u+h]=(m-r[h])/a)),e.length===1&&e[0].forEach((l,h)=>this.points[3*h+1]=.2*this.extent*nt(h)),this.span=
[1,1],this.reset()}reset(){[this.yaw,this.pitch]=this.solid?[.55,.45]:[0,Math.PI/2],this.zoom=this.solid?.9:1,this.basis().
slice(0,2).forEach(([e,n,s],o)=>{let[r,i]=[1/0,-1/0];for(let c=0;c<this.points.length;c+=3){if(!this.fitted[c/3])continue;
let a=e*this.points[c]+n*this.points[c+1]+s*this.points[c+2];r=Math.min(r,a),i=Math.max(i,a)}this.center[o]=(r+i)/2,this.
span[o]=Math.max(i-r,.001*this.extent)})}basis(){let[e,n,s,o]=[Math.sin(this.yaw),Math.cos(this.yaw),Math.sin(this.pitch),
Math.cos(this.pitch)];return[[n,-e,0],[e*s,n*s,o],[e*o,n*o,-s]]}scale(){return .9*this.zoom*Math.min(this.width/this.span[0],
this.height/this.span[1])}matrix(){let[[e,n,s],o]=[this.basis(),this.scale()];return[[...e.map(r=>r*o),this.width/2-this.
center[0]*o],[...n.map(r=>-r*o),this.height/2+this.center[1]*o],[...s,0]]}project(e,[n,s]=this.matrix()){let{points:o}=this,
[r,i,c]=[o[3*e],o[3*e+1],o[3*e+2]];return[n[0]*r+n[1]*i+n[2]*c+n[3],s[0]*r+s[1]*i+s[2]*c+s[3]]}toPlane([e,n]){let s=this.
scale();return[this.center[0]+(e-this.width/2)/s,this.center[1]-(n-this.height/2)/s]}fromPlane([e,n]){let s=this.scale();
return[this.width/2+(e-this.center[0])*s,this.height/2-(n-this.center[1])*s]}pan(e,n){this.center=this.toPlane([this.width/
2-e,this.height/2-n])}turn(e,n){this.yaw+=e/150,this.pitch=Math.max(-Math.PI/2,Math.min(Math.PI/2,this.pitch+n/150))}zoomAt(e,n){
let s=this.toPlane(n);this.zoom=Math.max(this.leastZoom,Math.min(1e6,this.zoom*e));let o=this.fromPlane(s);this.pan(n[0]-
o[0],n[1]-o[1])}forEachOnScreen(e){let[[n,s,o,r],[i,c,a,l],[h,m,u]]=this.matrix(),{points:g,width:w,height:d,count:b}=this;
for(let M=0,E=0;E<b;M+=3,E++){let L=g[M],N=g[M+1],_=g[M+2],R=n*L+s*N+o*_+r,I=i*L+c*N+a*_+l;R>=0&&R<w&&I>=0&&I<d&&e(E,R,I,
h*L+m*N+u*_)}}pick([e,n],s,o,r){let[i,c]=[-1,s*s];return this.forEachOnScreen((a,l,h,m)=>{let u=(l-e)*(l-e)+(h-n)*(h-n),
g=this.solid&&u<o*o?m-1:u;g<c&&r(a)&&([i,c]=[a,g])}),i}inside(e){let n=Array.from({length:Math.ceil(this.height)},()=>[]);
e.forEach(([o,r],i)=>{let[c,a]=e[(i+1)%e.length],l=Math.min(n.length-1,Math.max(r,a));for(let h=Math.max(0,Math.floor(Math.
min(r,a)));h<=l;h++)n[h].push([o,r,c,a])});let s=[];return this.forEachOnScreen((o,r,i)=>{let c=0;for(let a of n[Math.floor(
i)]){let l=a[0],h=a[1],m=a[2],u=a[3];h>i!=u>i&&r<l+(i-h)/(u-h)*(m-l)&&(c+=u>h?1:-1)}c!==0&&s.push(o)}),s}};function mn({
count:t,layouts:e,neighbors:n,manifest:s},o,r){let i=n.map(w=>w[r]).filter(w=>w<t),c=new Float64Array(t);for(let w of e[o].
axes)for(let d=0;d<t;d++)c[d]+=(w[d]-w[r])*(w[d]-w[r]);let a=i.map(w=>c[w]),l=Math.max(0,...a),h=c.filter(w=>w>0&&w<=l).
sort().filter((w,d,b)=>w!==b[d-1]),m=a.map(w=>Math.max(0,h.indexOf(w))+1),g=[...h.subarray(0,n.length===s.neighborhood?i.
length:0)].filter(w=>!a.includes(w)).map(w=>c.indexOf(w));return{truth:i,ranks:m,impostors:g}}function Cs(t,e,n){let s=(i,c)=>{let a=0;for(let l=0;l<t.length;l++)a+=(t[l][i]-c[l])**2;return a},o=[t.map(i=>i[e[0]])],
r=i=>{let c=0;for(let a=0,l=1/0;a<o.length;a++){let h=s(i,o[a]);h>=l||(c=a,l=h)}return c};for(;o.length<n;){let i=e.map(
c=>[s(c,o[r(c)]),c]).sort((c,a)=>a[0]-c[0]);o.push(t.map(c=>c[i[i.length>>5][1]]))}for(let i=0;i<10;i++){let c=e.map(r);
o.forEach((a,l)=>{let h=e.filter((m,u)=>c[u]===l);h.length>0&&(o[l]=t.map(m=>h.reduce((u,g)=>u+m[g],0)/h.length))})}return r}
function un({layouts:t},{codes:e},n,s){let o=[],r=new Map;for(let{code:c,size:a,members:l}of n.slice(0,100)){let[h,m]=[o.
length,Math.min(s,Math.floor(a/25))];if(m<2)continue;let u=Cs(t[0].axes,l,m);r.set(c,g=>h+u(g)),o.push(...Array(m).fill(
c))}return{codes:e.map((c,a)=>r.get(c)?.(a)??4294967295),count:o.length,wholeCodes:e,wholes:o}}var jt=class{constructor(e,n){this.codes=n,this.counts=new Float64Array(e),this.values=new Float64Array(e),this.squares=
new Float64Array(e),this.above=new Float64Array(e)}of(e,n){let{codes:s,counts:o,values:r,squares:i,above:c}=this;[o,r,i,
c].forEach(a=>a.fill(0));for(let a=0;a<n.length;a++){let l=s?s[e?e[a]:a]:0;if(l>=o.length)continue;let h=n[a];o[l]++,r[l]+=
h,i[l]+=h*h,h>0&&c[l]++}return this}};function _s(t,e,n){if(n===1)return+(e>0);let s=e>0?t*t/e-1:0;return s>1e-9?s/(n-1):
0}async function de(t,{codes:e,count:n,wholeCodes:s,wholes:o,signal:r},i){let{features:c,contrast:a,exposures:l,commonplace:h}=t,
[m,u]=[a==="word_ratio",a==="standardized_difference"],[g,w]=[new jt(n,e),new jt(1+Math.max(0,...o??[]),s)],d=new Float32Array(
e.length).fill(1),[b,M]=[g,w].map(_=>_.of(null,d).values.slice()),[E,L]=[g,w].map(_=>_.of(null,l??d).values.slice()),N=performance.
now();for(let _ of c){let{samples:R,values:I}=await _.load();if(r?.aborted)return;let j=m?d.subarray(0,I.length):I;[g,w].
forEach($=>$.of(R,j));let H=u?w.values.map(($,P)=>$/M[P]):null;H&&Rs(R,I,H,[g,b,o??[]],[w,M,null]);for(let $=0;$<n;$++){
let P=o?.[$]??0,[W,At]=[b[$],M[P]-b[$]];if(W===0||At===0||m&&g.counts[$]===0)continue;let q=L[P]/M[P],[ke,Ee]=[E[$],L[P]-
E[$]].map(Ne=>Ne>0?q/Ne:0),Lt=g.values[$],[Tt,dt]=[Lt*ke,(w.values[P]-Lt)*Ee],Se=l?1:Fs(w,P,M[P]),Oe=Se>0?(Tt-dt)/Se:0,Ae=1/
W+(m?0:.1),It=l?Math.log2((Tt+Ae)/(dt+Ae)):Oe,Le=u?dt:0,Te=Lt-W*Le,hs=Math.min(1,2*_s(Te,g.squares[$]-Le*(Lt+Te),W)),fs=a===
"rate_ratio"?Math.min(1,It/2):1,Ie=(w.above[P]-g.above[$])/At,$e=(!u&&It<0?1:hs*fs)*Math.max(0,1-Ie/h);if(m&&!($e*It>0))
continue;let ms={inside:Tt+_.offset,outside:dt+_.offset},us={feature:_,score:It,...ms,shareInside:g.above[$]/W,shareOutside:Ie,
weight:$e};i($,us,Oe/Math.sqrt((ke+Ee)*(l?Math.max(Tt,dt):1))||0)}performance.now()-N>50&&(N=await _e().then(()=>performance.
now()))}}function Rs(t,e,n,...s){for(let[{codes:o,counts:r,above:i},c,a]of s){let l=c.map((h,m)=>n[a?a[m]??0:m]);l.forEach(
(h,m)=>i[m]=h<0?c[m]-r[m]:0);for(let h=0;h<e.length;h++){let m=o?o[t[h]]:0;m<i.length&&e[h]>l[m]&&i[m]++}}}function Fs({
values:t,squares:e},n,s){let o=t[n]/s,r=e[n]/s-o*o;return r>o*o*s*Number.EPSILON?Math.sqrt(r):0}function pe({contrast:t}){
return({score:e})=>t==="standardized_difference"?Math.abs(e):e}function ge(t){let e=pe(t);return(n,s)=>s.weight*e(s)-n.weight*
e(n)||e(s)-e(n)||n.feature.column-s.feature.column}async function dn(t,e,n){let s={codes:e,count:1,wholeCodes:e.map(r=>r>>
1),signal:n},o=[];return await de(t,s,(r,i)=>o.push(i)),o.sort(ge(t))}function Bt({manifest:t}){return(t.features?.named?["features","words"]:["words","features"]).filter(n=>t[n]?.blocks.length)}
var Ps;async function xt(t,e){return e==="words"?Ps??=le(t.manifest.words):t}async function pn({count:t},e){let n=new Uint32Array(
t).fill(1);for(let o of(await e.load()).samples)n[o]=0;let s=[`with \u201C${e.name}\u201D`,"without"];return{kind:"class\
es",name:e.name,classes:s,short:s,codes:n,unassigned:1}}var bn=1e3,Ds=24,we={first:12,later:4},gn=120,be={score:.5,evidence:3.5,features:3};function yt({codes:t,count:e}){let n=Array.
from({length:e},(s,o)=>({code:o,size:0,members:[],name:"",description:"",isCompact:!1}));return t.forEach((s,o)=>{if(s>=
e)return;let r=n[s].size++,i=r<gn?r:Math.floor(nt(o)*(r+1));i<gn&&(n[s].members[i]=o)}),n.filter(({size:s})=>s>0).sort((s,o)=>o.
size-s.size).slice(0,bn)}async function xn(t,e,n){let[s,o]=[pe(t),ge(t)],r=e.wholes!==void 0,i=Array.from({length:e.count},
()=>[]);await de(t,e,(a,l,h)=>{l.weight*s(l)<=0||r&&(s(l)<be.score||Math.abs(h)<be.evidence)||(i[a]=[...i[a],l].sort(o).
slice(0,be.features))});let c=a=>t.contrast!=="standardized_difference"?"":a>0?"\u2191":"\u2193";for(let a of n)a.description=
i[a.code].map(({feature:l,score:h})=>l.name+c(h)).join(", ")}async function zs(t,e,n,s){let{codes:o,classes:r,short:i,numbered:c,
descriptions:a}=e,l={codes:o,count:r.length},h=yt(l).filter(({code:u})=>Rt(e,u)),m=n&&a?.[n];n&&!m&&c&&l.count<=bn&&await xn(
await xt(t,n),l,h);for(let u of h){let g=/^\d+$/.test(r[u.code]);u.name=s||!g?i[u.code]:"",m&&g&&(u.description=m[u.code]),
u.isCompact=!!a||t.reference!==null}return{groups:l,regions:h}}async function*wn(t,e,n){let s={codes:new Uint32Array(t.count),
count:1},o=e.length>0?[]:yt(s);for(let r of e)({groups:s,regions:o}=await zs(t,r,n,r===f.classes)),yield o;for(let r=e.length>
0?we.later:we.first;n;r=we.later){if(s=un(t,s,o,r),s.count===0)return;o=yt(s),await xn(await xt(t,n),s,o),yield o}}function Mt(t){
let e=f.classes===t?f.regions[f.ownLevel]:[];return new Map(e?.map(({code:n,description:s})=>[n,s]))}function js({hierarchies:t},e){
let{classes:n}=f,o=(n?t.find(c=>c.includes(n))??[n]:[]).filter(c=>c===n||c.classes.length>1&&(e||!c.numbered)),r=n?o.indexOf(
n):0,i=o.findLastIndex((c,a)=>a<=r&&c.classes.length<=Ds);return{columns:o,ownLevel:r,firstLevel:Math.max(0,i)}}function yn(t){
let e=x("naming"),n=Bt(t),s=n.map(c=>new Option(`${f.classes?"classes and ":""}top ${c}`,c));y(e,...s,new Option(f.classes?
"classes only":"yours only","classes"),new Option("none","none")),e.value=n.find(c=>c==="words"||t.manifest.features?.named)??
"classes";let o=()=>k({naming:e.value});e.addEventListener("change",o),o();let r={levels:wn(t,[],null),asked:0},i=async()=>{
let c=r;for(;c.asked<Math.max(f.ownLevel+1,f.firstLevel+f.levels);){c.asked++,e.ariaBusy="true";let{value:a}=await c.levels.
next();if(c!==r)return;a&&k({regions:[...f.regions,a]}),e.ariaBusy="false"}};v(["classes","naming"],()=>{let c=f.naming===
"features"||f.naming==="words"?f.naming:null,{columns:a,ownLevel:l,firstLevel:h}=js(t,c);r={levels:wn(t,a,c),asked:0},k(
{regions:[],ownLevel:l,firstLevel:h}),i()}),v(["levels"],i)}var Bs=500,Us=12;function Hs(t){t.addEventListener("keydown",e=>{let n=[...t.querySelectorAll("button")],s=n.indexOf(e.target),
o=n[{ArrowUp:s-1,ArrowDown:s+1,Home:0,End:n.length-1}[e.key]??-1];o&&(e.preventDefault(),o.focus())}),t.addEventListener(
"focusin",({target:e})=>{e instanceof HTMLButtonElement&&t.querySelectorAll("button").forEach(n=>n.tabIndex=n===e?0:-1)})}
function Ws(t,{code:e,name:n,color:s,size:o}){let r=p("span","muted"),i=S("row",()=>rn(t,e),G(s),p("span","name",n,r,bt(
t,e)),p("span","number muted",A(o))),c=B(Object.assign(p("input",""),{type:"checkbox"}),`Show ${n}`);i.tabIndex=c.tabIndex=
-1,c.addEventListener("change",()=>me(t,e)),i.addEventListener("keydown",h=>h.key==="h"&&!h.ctrlKey&&me(t,e));let a=p("d\
iv","entry",i,p("label","",c));return{node:a,row:i,refresh:h=>{c.checked=!a.classList.toggle("off",!et(t,e)),i.ariaPressed=
String(c.checked&&ct(t)?.isolates===!0),y(r,h.get(e)?` ${h.get(e)}`:null)}}}function Mn(t,e){let{entries:n}=U(t,e,1/0),s=Object.
assign(p("input",""),{type:"search",hidden:n.length<=Us});s.placeholder=s.ariaLabel=`Filter ${A(n.length)} classes`;let[
o,r]=[p("div","list classes"),p("p","muted")],c=p("div","row",S("",()=>z(ht(t)),"Select these"),S("",lt,"Show all")),a=[],
l=()=>{let m=Mt(e);a.forEach(u=>u.refresh(m)),c.hidden=!ct(e)},h=()=>{let[m,u]=[s.value.trim().toLowerCase(),Mt(e)],g=n.
filter(({code:b,name:M})=>`${M} ${u.get(b)??""}`.toLowerCase().includes(m));a=[...g].sort((b,M)=>M.size-b.size).slice(0,
Bs).sort((b,M)=>b.code-M.code).map(b=>Ws(e,b)),a.length>0&&(a[0].row.tabIndex=0),y(o,...a.map(({node:b})=>b));let d=g.length-
a.length;r.hidden=d===0&&a.length>0,y(r,d>0?`And ${C(d,"smaller group")}.`:a.length===0&&"No class matches."),l()};return s.
addEventListener("input",h),Hs(o),h(),{nodes:[s,o,r,c],refresh:l}}var Ks=200,Ut;async function vt(t,e){let n=f.variable;Ut=e;let s=await Ze(t,e);Ut===e&&f.variable===n&&pt(s)}function Gs(t){
let e=x("color"),n=[],s=t.features.length<=Ks?t.features:[],[o,r]=[new Option,new Option("Find a feature\u2026")];v(["gi\
ven"],()=>{n=[...Y(t),...t.measures,null],y(e,st("Labels",Y(t)),st("Measures",t.measures),new Option("one color"),st("Fe\
atures",s),o,t.features.length>s.length&&r)});let i=()=>{let c=n.indexOf(f.variable),a=Ut&&f.variable?.kind==="numbers"?
s.indexOf(Ut):-1;o.text=f.variable?.name??"",o.hidden=o.disabled=c>=0||a>=0,e.selectedIndex=c>=0?c:a>=0?n.length+a:o.index};
e.addEventListener("change",()=>{let c=e.selectedIndex;if(c<n.length)return pt(n[c]);if(c<o.index)return vt(t,s[c-n.length]);
i(),x("search").focus()}),v(["variable","given"],i)}function vn(t){Gs(t);let e=null;v(["variable","theme"],()=>{let{variable:n}=f;
e=n&&(n.kind==="classes"?Mn(t,n):hn(t,n));let s=n?.kind==="classes"&&!n.profiles;y(x("legend"),...e?.nodes??[],s&&p("p",
"muted",n.about??""))}),v(["variable","theme","filters","regions"],()=>e?.refresh())}function Ht(t,e,...n){let s=document.createElementNS("http://www.w3.org/2000/svg",t);return Object.entries(e).forEach(([
o,r])=>s.setAttribute(o,String(r))),s.append(...n),s}function Vs(t){let[e,n,s,o]=[42,306,6,86],r=t.map(([,w])=>w),[i,c]=[
Math.min(...r),Math.max(...r)],[[a],[l,h]]=[t[0],t[t.length-1]],m=t.map(([w,d])=>[e+(n-e)*(w-a)/(l-a||1),o-(o-s)*(d-i)/(c-
i||1)]),u=(w,d,b,M="end")=>Ht("text",{x:d,y:b,"text-anchor":M},w),g=`The cost went from ${D(r[0])} to ${D(h)}.`;return Ht(
"svg",{class:"curve",viewBox:"0 0 308 104",role:"img","aria-label":g},Ht("path",{d:`M${e} ${s}V${o+2}H${n}`}),Ht("polyli\
ne",{points:m.join(" ")}),u(D(c),e-5,s+6),u(D(i),e-5,o+2),u(D(a),e,102,"start"),u(D(l),n,102),u("cost at each step",(e+n)/
2,102,"middle"))}function Ys({layouts:t}){let e=p("select","",...t.map(({title:o})=>new Option(o)));e.ariaLabel="Map",e.
addEventListener("change",()=>k({active:e.selectedIndex}));let[n,s]=[p("div",""),p("pre","")];x("recipe").hidden=!t.some(
({history:o,settings:r})=>o.length>1||r),y(x("recipe"),p("div","row",p("h2","","How it was made"),t.length>1&&e),n,s),v(
["active"],()=>{let{history:o,settings:r}=t[f.active];e.selectedIndex=f.active,[n.hidden,s.hidden]=[o.length<2,!r],y(n,o.
length>1&&Vs(o)),y(s,...r.split(/(\s+)/).map(i=>i.trim()?p("span","",i):i))})}function xe({features:t,manifest:e}){let n=e.
features?.total??0;return`${t.length===n?"all":`${A(t.length)} of the`} ${C(n,"feature")}`}function Zs(t){let{features:e,
notes:n}=t.manifest,s=e&&t.features.length<e.total?": those that vary most across the map":"",o=[e?`It holds ${xe(t)}${s}\
.`:[],n].flat();x("contents").hidden=o.length===0,y(x("contents"),p("h2","","This page"),p("p","muted",o.join(" ")))}function kn(t){
Ys(t),Zs(t)}function Xs(t,e){let n=new Map([...t].map(o=>[o,-1])),s=[-1,0,1].flatMap(o=>[-1,0,1].map(r=>o*e+r));for(let[o,r]of n)for(let i=r<
0?[o]:[];i.length>0;){let c=i.pop()??0;for(let a of s)n.get(c+a)===-1&&(n.set(c+a,o),i.push(c+a))}return n}var Wt=class{cells=new Map;constructor(e,n){
this.across=Math.ceil(e/5)+2;let s=n.map(([i,c])=>Math.floor(c/5)*this.across+Math.floor(i/5)),o=Xs(s,this.across),r=new Map;
s.forEach((i,c)=>{let a=r.get(n[c][2])??{size:0,hidden:0,parts:new Map},l=a.parts.get(o.get(i))??{size:0,hidden:0},h=this.
cells.get(i)??new Map;r.set(n[c][2],a),a.parts.set(o.get(i),l),this.cells.set(i,h);for(let m of[a,l])m.size++,h.set(m,(h.
get(m)??0)+1)});for(let{parts:i}of r.values())i.forEach(c=>c.size=Math.max(c.size,6))}under({x:e,y:n,halfWidth:s,halfHeight:o}){
let[r,i,c,a]=[e-s,e+s,n-o,n+o].map(g=>Math.floor(g/5)),l=new Map,[h,m]=[0,0];for(let g=c;g<=a;g++)for(let w=r;w<=i;w++){
let d=this.cells.get(g*this.across+w);if(d){h++;for(let[b,M]of d){let E=(l.get(b)??b.hidden)+M/b.size;if(E>.35)return null;
l.set(b,E)}}}for(let[g,w]of l)m+=w**2-g.hidden**2;let u=()=>l.forEach((g,w)=>w.hidden=g);return{harm:m,crowding:h/((i-r+
1)*(a-c+1)),hide:u}}};var qs=2.2,Js=4,Qs=.6;function Gt(t){return t<Qs?0:Math.min(Js,1+Math.max(0,Math.floor(Math.log(t)/Math.log(qs))))}var En=new WeakMap;
function Kt(t,e=0){if(!t)return[];let n=()=>yt({codes:t.codes,count:t.classes.length}).map(s=>({...s,name:t.short[s.code],
members:s.members.map(o=>o+e),isCompact:!0}));return En.get(t)??En.set(t,n()).get(t)}function Sn({count:t},e,n){if(f.naming===
"none")return[];let{ink:s,accent:o,muted:r,font:i}=f.theme,c=Math.max(0,f.firstLevel+Gt(e)-1),a=f.regions.slice(Math.min(
c,f.ownLevel),c+1);return[{regions:Kt(f.given),font:`700 ${n+1}px ${i}`,color:o},...a.map((l,h)=>({regions:l,font:`${h?"\
italic":600} ${n}px ${i}`,color:s})),{regions:Kt(f.beneath,t),font:`${n}px ${i}`,color:r}]}var kt=class{constructor(e,n){this.context=e.getContext("2d"),this.context.reset(),this.context.scale(e.width/n,e.width/
n),this.context.lineJoin="round"}stroke(e,n=[]){let{context:s}=this;s.setLineDash([]),Object.assign(s,{strokeStyle:`${f.
theme.ground}b0`,lineWidth:3}).stroke(),s.setLineDash(n),Object.assign(s,{strokeStyle:e,lineWidth:1.25}).stroke(),s.beginPath()}line(e,n,s){
e.forEach(o=>this.context.lineTo(...o)),this.stroke(n,s)}circle([e,n],s,o){this.context.arc(e,n,s,0,2*Math.PI),Object.assign(
this.context,{fillStyle:o}).fill(),this.stroke(f.theme.ink)}cross([e,n],s){for(let o of[s,-s])this.context.moveTo(e-s,n-
o),this.context.lineTo(e+s,n+o);this.stroke(f.theme.ink)}text(e,n){let{muted:s,font:o}=f.theme;Object.assign(this.context,
{fillStyle:s,font:`11px ${o}`,textAlign:"center",textBaseline:"middle"}),this.context.fillText(e,...n)}};function ft(t,e,n){
let s=r=>t.measureText(r.trimEnd()).width<=n,o=[""];for(let r of e.split(/(?<=\s)/).flatMap(i=>s(i)?i:[...i]))s(o.at(-1)+
r)?o[o.length-1]+=r:o.push(r);return o.map(r=>r.trim())}var to=60;function eo({points:t,count:e},{members:n,size:s,isCompact:o}){let r=(d,b)=>Math.hypot(t[3*d]-t[3*b],t[3*d+1]-
t[3*b+1],t[3*d+2]-t[3*b+2]),i=(d,b)=>Float64Array.from(b,M=>r(d,M)).sort(),c=n.filter((d,b)=>b%Math.ceil(n.length/to)===
0),a=c.map(d=>{let b=i(d,c),[M,E]=[.1,.3].map(L=>b[Math.min(c.length-1,Math.ceil(L*c.length))]);return{sample:d,near:M,far:E}}),
l=Float64Array.from(a,({near:d})=>d).sort()[a.length>>1],m=a.filter(({near:d})=>d<=2*l).sort((d,b)=>d.far-b.far).map(({sample:d})=>d);
if(o)return m;let u=i(m[0],n)[n.length>>1],g=Array.from({length:400},(d,b)=>Math.floor(nt(b)*e));return g.filter(d=>r(m[0],
d)<u).length/g.length>(1+s/e)/4?[]:m}var On=new WeakMap;function An(t,e){let n=On.get(e)??new Map;return n.has(t)||On.set(
e,n.set(t,eo(t,e))),n.get(t)}var Et={width:150,gap:5},Vt={on:8,distances:[7,14,24,38,56],directions:12},Ln={harm:300,crowding:40},no=15e3,so=200;function oo({
data:t,camera:e},n){let s=f.variable?.kind==="classes"?f.variable:f.classes,o=Math.ceil(t.count/no),r=Array.from({length:Math.
ceil(t.count/o)},(a,l)=>l*o),i=o>1?Kt(s).flatMap(a=>a.members.slice(0,20)):[],c=[];for(let a of r.concat(i)){let l=n(a);
l&&c.push([l[0],l[1],s?.codes[a]??0])}return new Wt(e.width,c)}function*ro(t,e){for(let n of Vt.distances)for(let s=0;s<
Vt.directions;s++){let o=2*Math.PI*s/Vt.directions;yield{distance:n,x:Math.sin(o)*(n+t),y:-Math.cos(o)*(n+e)}}}function io(t,e){
return Math.abs(t.x-e.x)>t.halfWidth+e.halfWidth+2*Et.gap||Math.abs(t.y-e.y)>t.halfHeight+e.halfHeight+Et.gap}function ao({
camera:t},e,n,s,[o,r]){let i=(a,{x:l,y:h,distance:m})=>{let u={x:s[a][0]+l,y:s[a][1]+h,halfWidth:o,halfHeight:r},d=Math.
min(u.x,t.width-u.x)>o+2&&Math.min(u.y,t.height-u.y)>r+2&&n.every(M=>io(u,M.box))&&e.under(u);if(!d)return null;let b=m+
Ln.harm*d.harm+Ln.crowding*d.crowding;return{spot:a,box:u,cost:b,hide:d.hide,hasLine:m>0}},c=null;for(let a=0;a<Math.min(
s.length,Vt.on);a++)if(c=i(a,{x:0,y:0,distance:0}),c)return c;for(let a of ro(o,r)){if(c&&a.distance>=c.cost)break;let l=i(
0,a);l&&l.cost<(c?.cost??1/0)&&(c=l)}return c}function Tn(t,e){let{camera:n,data:s}=e,o=Math.min(n.width,n.height)<320?10:
12,r=Sn(s,n.zoom,o).filter(({regions:u})=>u.length>0),i=[];if(r.length===0)return i;let c=n.matrix(),a=u=>{let g=u>=s.count||
e.has(u)?n.project(u,c):null;return g&&g[0]>0&&g[0]<n.width&&g[1]>0&&g[1]<n.height?g:null},l=oo(e,a),[h,m]=[n.width*n.height/
5,0];for(let{regions:u,font:g,color:w}of r){t.font=g;for(let d of u){let b=[d.name,d.description].filter(Boolean).join("\
: "),M=i.every(q=>q.text!==b&&!q.text.endsWith(`: ${b}`));if(!b||!M||m>so||!d.members.some(a))continue;let E=An(n,d).filter(
a);if(E.length===0)continue;m++;let[L,N]=[ft(t,b,Et.width),o+2],[_,R]=[Math.max(...L.map(q=>t.measureText(q).width)),L.length*
N],I=(_+2*Et.gap)*(R+Et.gap),j=E.map(q=>n.project(q,c)),H=I<=h/2&&ao(e,l,i,j,[_/2,R/2]);if(!H)continue;let{spot:$,box:P,
hasLine:W}=H,At=[P.x-j[$][0],P.y-j[$][1]];i.push({text:b,lines:L,font:g,color:w,leading:N,sample:E[$],offset:At,box:P,hasLine:W}),
H.hide(),h-=I}}return i}function In({context:t},{camera:e,labels:n}){let s=e.matrix();Object.assign(t,{textAlign:"center",
textBaseline:"middle"}).setLineDash([]);for(let{lines:o,font:r,color:i,leading:c,sample:a,offset:l,box:h,hasLine:m}of n){
let[u,g]=e.project(a,s);if(m){let w=(d,b)=>Math.sign(d)*Math.max(0,Math.abs(d)-b-1);t.moveTo(u,g),t.lineTo(u+w(l[0],h.halfWidth),
g+w(l[1],h.halfHeight)),Object.assign(t,{strokeStyle:f.theme.muted,lineWidth:.75}).stroke(),t.beginPath()}Object.assign(
t,{font:r,fillStyle:i,strokeStyle:`${f.theme.ground}ee`,lineWidth:4.5}),o.forEach((w,d)=>{let b=g+l[1]+(d-(o.length-1)/2)*
c;t.strokeText(w,u+l[0],b),t.fillText(w,u+l[0],b)})}}var ye=.15,co=300;function lo(t,{camera:e}){let[n,s]=e.basis(),[o,r]=[36,e.height-34],i=(c,a)=>[o+a*n[c],r-a*s[c]];["x",
"y","z"].forEach((c,a)=>{t.line([i(a,0),i(a,19)],f.theme.muted),t.text(c,i(a,27))})}function $n(t,e,n){let{camera:s,outline:o,
stroke:r,neighborhood:i,heads:c}=e,a=o.selection===f.selection?o.corners:[],l=r.length>0?r:a.map(u=>s.fromPlane(u));l.length>
0&&t.line([...l,l[0]],f.theme.ink,[5,4]),s.solid&&s.width>300&&lo(t,e),In(t,e);let h=Math.max(2.5,e.radius()+.7),m=(u,g)=>t.
circle(s.project(u),g,ot(e.data,u,e.index));if(c.length<=co&&c.forEach(u=>m(u,h+1)),i){let{truth:u,impostors:g}=i;u.forEach(
w=>t.line([s.project(f.focus),s.project(w)],f.theme.ink)),g.forEach(w=>t.cross(s.project(w),h-.5)),u.forEach(w=>m(w,h)),
m(f.focus,h+2.5)}n&&f.hover>=0&&e.has(f.hover)&&m(f.hover,h+1.5),n&&e.aiming&&(t.cross([s.width/2,s.height/2],5),t.circle(
[s.width/2,s.height/2],ye*Math.min(s.width,s.height),"transparent"))}var ho=6;function fo(t,e,n){let s=tt(t,e,n)??"\u2013";return t.kind==="classes"||typeof s=="string"?String(s):t.counts&&
s?`${D(s)} (${C(t.counts[e],"count")})`:D(s,Math.abs(s)<100?4:6)}function Nn(t,e,n){let s=[...new Set([...t,f.variable??
[]].flat())].flatMap(o=>[T(o.name,"dt"),T(fo(o,e,n),"dd")]);return p("dl","facts",...s)}function Cn({texts:t},e){return t.
filter(n=>n.texts[e]).map(({name:n,texts:s})=>p("p","text",p("span","muted",`${n} `),s[e]))}function mo({texts:t},e){return t.
map(n=>n.texts[e]).reduce((n,s)=>s.length>n.length?s:n)}function _n(t,e,{clientX:n,clientY:s}){let[o,r]=[x("tooltip"),f.
hover];if(o.hidden=r<0,o.hidden)return;let i=p("div","row",G(ot(t,r,e)),T(at(t,r),"b")),c=[t.labels.slice(0,ho),f.given??
[]].flat(),a=p("div","texts",...Cn(t,r));y(o,i,Nn(c,r,e),a),o.style.left="0",a.scrollHeight>a.clientHeight&&o.append(p("\
p","muted","Click for the rest."));let l=(h,m,u)=>`${Math.max(0,h+14+m<u?h+14:h-14-m)}px`;o.style.top=l(s,o.offsetHeight,
innerHeight),o.style.left=l(n,o.offsetWidth,innerWidth)}function Yt(t,e){k({focus:e}),t.forEach(n=>n.reveal(e))}function uo(t,e){
let{neighborhood:n,layout:s}=e[f.active];if(!n?.truth.length)return[];let{truth:o,ranks:r}=n,i=t.manifest.neighborhood,c=r.
filter(u=>u<=i).length,a=t.neighbors.length===i&&" Crosses mark false neighbors.",{classes:l}=f,h=o.map((u,g)=>S("row",()=>{
Yt(e,u),x("sample").querySelector("button")?.focus()},G(ot(t,u)),p("span","lines",T(at(t,u)),l&&p("span","name muted",String(
tt(l,u)??"")),t.texts.length>0&&p("span","excerpt muted",mo(t,u))),p("span","number",A(r[g])))),m=t.layouts.length>1?`\u201C${s.
title}\u201D`:"the map";return[p("p","",p("b","",`${c} of its ${o.length} true neighbors`),` ${c===1?"is":"are"} among i\
ts ${i} nearest in ${m}.`),p("p","muted","Lines lead to the true neighbors, so long ones show a tear.",a),p("div","list",
p("div","row head",p("span","name","True neighbor"),p("span","number","Rank in the map")),...h)]}function Rn(t,e){let n=x(
"sample");v(["focus","active","variable","given","theme"],()=>{let s=f.focus;n.hidden=s<0,!n.hidden&&y(n,p("div","row",G(
ot(t,s)),T(at(t,s),"h2"),S("",()=>k({focus:-1}),"Close")),Nn([...Y(t),...t.measures],s,f.active),...Cn(t,s),...uo(t,e))}),
v(["focus"],()=>$t(n))}var po=5;function Fn(t,e){let{camera:n,outline:s}=t,o=n.inside(e).filter(X);o.length>0&&(Object.assign(s,{corners:e.map(
r=>n.toPlane(r)),selection:o}),k({active:t.index}),z(o)),t.trace([])}function mt(t,e,n,s){t.camera.solid&&!s?(t.camera.turn(
e,n),t.outline.corners=[]):t.camera.pan(e,n),t.move()}function Pn(t){let{stage:e,camera:n}=t,s=new Map,o={lasso:!1,slide:!1,
moved:!1,path:[]},r=a=>{let{left:l,top:h}=e.getBoundingClientRect();return[a.clientX-l,a.clientY-h]},i=a=>n.pick(r(a),a.
pointerType==="touch"?20:10,t.radius(),t.has),c=(a,l)=>{k({hover:a}),e.classList.toggle("pointing",a>=0),_n(t.data,t.index,
l)};e.addEventListener("pointerdown",a=>{e.setPointerCapture(a.pointerId),s.set(a.pointerId,r(a));let l=s.size===1,h=l&&
a.button===0&&(f.lasso||a.shiftKey);o.lasso&&!l&&t.trace([]),o={lasso:h,slide:a.button>0,moved:!l,path:[r(a)]}}),e.addEventListener(
"pointermove",a=>{let[l,h]=[s.get(a.pointerId),r(a)];if(!l)return c(i(a),a);if(o.moved||=Math.hypot(h[0]-o.path[0][0],h[1]-
o.path[0][1])>po,!o.moved)return;s.set(a.pointerId,h);let m=[...s].find(([u])=>u!==a.pointerId)?.[1];if(m){let u=([g,w])=>Math.
max(1,Math.hypot(g-m[0],w-m[1]));n.zoomAt(u(h)/u(l),[(l[0]+m[0])/2,(l[1]+m[1])/2]),mt(t,(h[0]-l[0])/2,(h[1]-l[1])/2,!0)}else
o.lasso?(o.path.push(h),t.trace(o.path)):mt(t,h[0]-l[0],h[1]-l[1],o.slide)}),e.addEventListener("pointerup",a=>{s.delete(
a.pointerId)&&(o.moved&&o.lasso?(Fn(t,o.path),a.pointerType==="touch"&&f.selection.length>0&&k({lasso:!1})):!o.moved&&!o.
slide&&(k({focus:i(a),active:t.index}),a.pointerType==="touch"&&c(f.focus,a)),o.lasso=!1)}),e.addEventListener("pointerc\
ancel",a=>s.delete(a.pointerId)&&t.trace([])),addEventListener("scroll",()=>x("tooltip").hidden=!0),e.addEventListener("\
pointerleave",a=>a.pointerType==="touch"||c(-1,a)),addEventListener("pointerdown",a=>c(-1,a)),e.addEventListener("contex\
tmenu",a=>n.solid&&a.preventDefault()),e.addEventListener("wheel",a=>{if(getComputedStyle(e).touchAction!=="none"&&!a.ctrlKey)
return;a.preventDefault();let l=a.deltaY*(a.deltaMode?30:1)*(a.ctrlKey?4:1);n.zoomAt(Math.exp(-Math.max(-300,Math.min(300,
l))/450),r(a)),c(-1,a),t.move()},{passive:!1})}function Me(t){t.camera.reset(),t.camera.solid&&(t.outline.corners=[]),t.
move()}function Dn(t){let{stage:e,camera:n}=t;e.addEventListener("keyup",s=>s.key==="Tab"&&t.aim(!0)),e.addEventListener(
"pointerdown",()=>t.aim(!1)),e.addEventListener("blur",()=>t.aim(!1)),e.addEventListener("keydown",s=>{let o=[n.width/2,
n.height/2],r=ye*Math.min(n.width,n.height),i=n.solid&&!s.shiftKey?-20:30,c=(h,m)=>[o[0]+r*Math.cos(m/10),o[1]+r*Math.sin(
m/10)],l={arrowleft:()=>mt(t,i,0,s.shiftKey),arrowright:()=>mt(t,-i,0,s.shiftKey),arrowup:()=>mt(t,0,i,s.shiftKey),arrowdown:()=>mt(
t,0,-i,s.shiftKey),"+":()=>n.zoomAt(1.3,o),"=":()=>n.zoomAt(1.3,o),"-":()=>n.zoomAt(1/1.3,o),0:()=>Me(t),enter:()=>k({focus:n.
pick(o,1/0,t.radius(),t.has),active:t.index}),s:()=>Fn(t,Array.from({length:63},c))}[s.key.toLowerCase()];!l||s.ctrlKey||
s.metaKey||s.altKey||(s.preventDefault(),l(),t.aim(!0),t.move())})}var go=`#version 300 es
uniform vec4 rows[3];
uniform vec2 screen;
uniform float diameter;
// Where its alpha is 1, this replaces each point's own color.
uniform vec4 ink;
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
out vec3 tint;
out float radius;
void main() {
  vec4 point = vec4(position, 1.0);
  vec2 pixel = vec2(dot(rows[0], point), dot(rows[1], point));
  float depth = dot(rows[2], point);
  gl_Position = vec4((2.0 * pixel / screen - 1.0) * vec2(1.0, -1.0), 0.9 * depth, 1.0);
  radius = 0.5 * diameter * (1.0 - 0.3 * depth);
  gl_PointSize = 2.0 * radius + 1.0;
  tint = mix(color.rgb, ink.rgb, ink.a);
}`,wo=`#version 300 es
precision mediump float;
uniform float opacity;
uniform bool isLine;
in vec3 tint;
in float radius;
out vec4 pixel;
void main() {
  float cover = isLine ? 1.0 : min(1.0, radius + 0.5 - length(gl_PointCoord - 0.5) * (2.0 * radius + 1.0));
  if (cover < 0.12) discard;
  pixel = vec4(tint, 1.0) * cover * opacity;
}`,bo=2e4,Zt=class{front=0;isOutlined=!1;ink=[0,0,0,1];ringed=0;linked=0;constructor(e,n){this.gl=e,this.count=n.length/
3,this.program=e.createProgram();for(let[s,o]of[[e.VERTEX_SHADER,go],[e.FRAGMENT_SHADER,wo]]){let r=e.createShader(s);e.
shaderSource(r,o),e.compileShader(r),e.attachShader(this.program,r)}e.linkProgram(this.program),e.useProgram(this.program),
e.bindBuffer(e.ARRAY_BUFFER,e.createBuffer()),e.bufferData(e.ARRAY_BUFFER,n,e.STATIC_DRAW),e.vertexAttribPointer(0,3,e.FLOAT,
!1,0,0),e.bindBuffer(e.ARRAY_BUFFER,e.createBuffer()),e.vertexAttribPointer(1,4,e.UNSIGNED_BYTE,!0,0,0),e.bindBuffer(e.ELEMENT_ARRAY_BUFFER,
e.createBuffer()),[0,1].forEach(s=>e.enableVertexAttribArray(s)),e.enable(e.BLEND),this.shuffled=new Uint32Array(this.count);
for(let s=0;s<this.count;s++){let o=Math.floor(nt(~s)*(s+1));this.shuffled[s]=this.shuffled[o],this.shuffled[o]=s}}setColors(e,{
ink:n,standsOut:s,ringed:o,links:r}){let{gl:i}=this,c=new Uint32Array(257);for(let l of e)c[256-(l>>>24)]++;for(let l=1;l<=
256;l++)c[l]+=c[l-1];this.front=c[255],this.isOutlined=s&&this.front<=bo,this.ink=[...[0,8,16].map(l=>(n>>l&255)/255),1],
[this.ringed,this.linked]=[o.length,r.length];let a=new Uint32Array(this.count+o.length+r.length);a.set(o,this.count),a.
set(r,this.count+o.length);for(let l of this.shuffled)a[c[255-(e[l]>>>24)]++]=l;i.bufferData(i.ARRAY_BUFFER,e,i.DYNAMIC_DRAW),
i.bufferData(i.ELEMENT_ARRAY_BUFFER,a,i.DYNAMIC_DRAW)}draw(e,n,s,o){let{gl:r,count:i,front:c,ringed:a,linked:l}=this,h=M=>r.
getUniformLocation(this.program,M);r.viewport(0,0,r.drawingBufferWidth,r.drawingBufferHeight),s===0&&r.clear(r.COLOR_BUFFER_BIT|
r.DEPTH_BUFFER_BIT),r.uniform4fv(h("rows"),e.matrix().flat()),r.uniform2f(h("screen"),e.width,e.height);let m=(M,E,L,N,_=[
0,0,0,0])=>{r.uniform1f(h("diameter"),2*L*r.drawingBufferWidth/e.width),r.uniform1f(h("opacity"),N),r.uniform4fv(h("ink"),
_);let[R,I]=[Math.round(M),Math.round(E)];I>R&&r.drawElements(r.POINTS,I-R,r.UNSIGNED_INT,4*R)},u=e.solid?1:Math.min(.9,
.55+.2*n),g=()=>{r.disable(r.DEPTH_TEST),r.blendFunc(r.ONE_MINUS_DST_ALPHA,r.ONE)};g(),e.solid&&(r.enable(r.DEPTH_TEST),
r.blendFunc(r.ONE,r.ONE_MINUS_SRC_ALPHA));let w=(M,E,L)=>{let N=Math.max(n,Math.min(3,30/Math.sqrt(E-M)));m(M,E,N,1),g(),
m(M,E,N+L,1,this.ink)};s===0&&a>0&&!e.solid&&w(i,i+a,1.3),this.isOutlined?s===0&&w(0,c,.8):m(s*c,o*c,n,u),s===0&&a>0&&e.
solid&&w(i,i+a,1.3),g();let[d,b]=[s,o].map(M=>2*Math.round(M*l/2));b>d&&(r.uniform1i(h("isLine"),1),r.uniform1f(h("opaci\
ty"),Math.max(.15,Math.min(.9,40/Math.sqrt(l)))),r.uniform4fv(h("ink"),[0,0,0,0]),r.drawElements(r.LINES,b-d,r.UNSIGNED_INT,
4*(i+a+d)),r.uniform1i(h("isLine"),0)),m(c+s*(i-c),c+o*(i-c),n,u)}};function J(t,e=0){return[0,1,2].reduce((n,s)=>{let[o,r]=[t,f.theme.ground].map(i=>parseInt(i.slice(1+2*s).slice(0,2),16));
return n|Math.round(o+e*(r-o))<<8*s},0)}function xo({manifest:t},e){if(e.fill(J(f.theme.faint)),!f.beneath||f.variable&&
f.variable.kind!=="classes")return;let{colors:n,indexOf:s}=re(t,f.beneath),o=n.map(r=>J(r,.72));e.forEach((r,i)=>e[i]=o[s(
i,0)]??r)}function zn(t,e,n){let{colors:s,indexOf:o,ordered:r}=Z(t),i=f.fade&&f.selection.length>0,c=s.map((d,b)=>J(d)|(r?
2+b:255)<<24),a=s.map(d=>J(d,r?.65:.78)),[l,h]=[0,.5].map(d=>J(f.theme.faint,d)),m=new Uint8Array(t.count).fill(i?0:1);for(let d of f.
selection)m[d]=1;let u=!r&&(i||[...f.filters.values()].some(({isolates:d})=>d)),g=(u?J(f.theme.muted,.4)|1<<24:l)>>>0,w=new Uint32Array(
t.count+(t.reference?.count??0));for(let d=0;d<t.count;d++){let b=o(d,e);n(d)?b<0?w[d]=m[d]?g:h:w[d]=(m[d]?c:a)[b]:w[d]=
h}return t.reference&&xo(t,w.subarray(t.count)),{bytes:w,standsOut:u}}var yo=100;function Mo({remark:t,dims:e,far:n}){let s=n>0?`zoom out for ${C(n,"far sample")}`:[];return[t??[],e===1?"1-D\
, so heights are random":[],s].flat()}function qt(t){let e=new Map([["neighbor_recall","recall"],["distance_correlation",
"distance r"]]);return[...t.scores.flatMap(([s,o])=>e.has(s)?`${e.get(s)} ${o.toFixed(2)}`:[]),...Mo(t)].join(" \xB7 ")}
var Xt=class{cloud=p("canvas","");marks=p("canvas","");title=p("h2","name");caption=p("div","name muted");layer=null;outline={
corners:[],selection:[]};stroke=[];siblings=[];part=null;heads=new Uint32Array;labels=[];resting=0;neighborhood=null;drawn=0;step=1;frame=0;aiming=!1;constructor(e,n,s,o){
this.data=e,this.index=n,this.layout=e.layouts[n],this.camera=o?.camera??new zt(this.layout.drawn,this.layout.bounds,e.count),
o&&([this.outline,this.siblings]=[o.outline,o.siblings]),this.siblings.push(this),this.step=Math.min(1,1e5/e.count),this.
stage=p("div","stage",this.cloud,this.marks),Object.assign(this.stage,{tabIndex:0,role:"application"}),this.figure=p("fi\
gure","",p("figcaption","",this.title,this.caption),this.stage),s.append(this.figure),this.describe(),this.resize(devicePixelRatio),
this.startGraphics(),this.cloud.addEventListener("webglcontextlost",r=>r.preventDefault()),this.cloud.addEventListener("\
webglcontextrestored",()=>{this.startGraphics(),this.recolor()}),new ResizeObserver(()=>this.resize(devicePixelRatio)).observe(
this.stage),v(["variable","shown","selection","fade","theme","beneath","paths"],()=>this.recolor()),v(["selection"],()=>this.
part&&this.describe()),v(["focus"],()=>{let r=f.focus>=0&&!this.figure.hidden;this.neighborhood=r?mn(e,n,f.focus):null}),
v(["regions","given","naming"],()=>this.placeNames()),v(["focus","hover"],()=>this.drawMarks())}has=e=>X(e)&&(!this.part||
f.split?.codes[e]===this.part.code);showPart(e,n){!n&&!this.part&&e!==this.figure.hidden||([this.figure.hidden,this.part]=
[!e,n],this.describe(),this.recolor())}describe(){let[{part:e,layout:n},{split:s,selection:o}]=[this,f];if(this.figure.classList.
toggle("part",e!==null),e&&s){let r=o.filter(c=>s.codes[c]===e.code).length;y(this.title,K(s,e.code));let i=C(e.size,"sa\
mple");y(this.caption,o.length>0?`${A(r)} of ${i} selected`:i)}else y(this.title,n.title),y(this.caption,qt(n));this.stage.
ariaLabel=`Map ${this.title.textContent}. Arrows move, plus and minus zoom, Enter inspects, S selects.`}startGraphics(){
let e=this.cloud.getContext("webgl2",{antialias:!1,preserveDrawingBuffer:!0});e?this.layer=new Zt(e,this.camera.points):
this.stage.append(p("p","muted","The map needs WebGL 2, which this browser has turned off."))}resize(e){let{camera:n,stage:s}=this;
if(!this.figure.hidden){[n.width,n.height]=[Math.max(1,s.clientWidth),Math.max(1,s.clientHeight)];for(let o of[this.cloud,
this.marks])[o.width,o.height]=[Math.ceil(n.width*e),Math.ceil(n.height*e)];this.redraw(),this.awaitRest()}}recolor(){if(this.
figure.hidden)return;let{data:e,has:n}=this,{bytes:s,standsOut:o}=zn(e,this.index,n),r=f.paths?He(e.links,n):new Uint32Array,
i=e.reference?.novel.filter(c=>s[c]>>>24)??new Uint32Array;this.heads=f.span?We(r):new Uint32Array,this.layer?.setColors(
s,{ink:J(f.theme.ink,.2),standsOut:o,ringed:i,links:r}),this.redraw(),this.awaitRest()}radius(){let{width:e,height:n,zoom:s,
points:o}=this.camera,r=Math.min(5,.115*Math.min(e,n)/(o.length/3)**.42);return Math.max(.5,Math.min(6,r*s**.6))}move(){
Gt(this.camera.zoom)>f.levels&&k({levels:Gt(this.camera.zoom)});for(let e of this.siblings.filter(({figure:n})=>!n.hidden))
e.redraw(),e.awaitRest()}awaitRest(){clearTimeout(this.resting),this.marks.ariaBusy="true",this.resting=setTimeout(()=>this.
placeNames(),yo)}placeNames(){clearTimeout(this.resting),this.labels=this.figure.hidden?[]:Tn(new kt(this.marks,this.camera.
width).context,this),this.marks.textContent=this.labels.map(({text:e})=>e).join("; "),this.marks.ariaBusy="false",this.drawMarks()}redraw(){
this.drawn=0,this.stage.ariaBusy="true",this.drawMarks(),this.frame||(this.frame=requestAnimationFrame(e=>this.drawMore(
e)))}drawMore(e,n){if(n!==void 0){let o=e-n<25?1.5:e-n>80?.6:1;this.step=Math.min(1,Math.max(this.step*o,3e4/this.data.count))}
if(this.drawn===1){this.frame=0,this.stage.ariaBusy="false";return}let s=this.drawn;this.drawn=Math.min(1,s+this.step),this.
layer?.draw(this.camera,this.radius(),s,this.drawn),this.frame=requestAnimationFrame(o=>this.drawMore(o,e))}paint(e,[n,s]){
this.resize(e.getTransform().a),this.layer?.draw(this.camera,this.radius(),0,1),this.drawMarks(!1);for(let o of[this.cloud,
this.marks])e.drawImage(o,n,s,this.camera.width,this.camera.height);this.resize(devicePixelRatio)}reveal(e){let{camera:n}=this,
[s,o]=n.project(e);s>0&&s<n.width&&o>0&&o<n.height||(n.center=n.toPlane([s,o]),this.move())}aim(e){this.aiming=this.stage.
classList.toggle("aiming",e),this.drawMarks()}trace(e){this.stroke=e,this.siblings.forEach(n=>n.drawMarks())}drawMarks(e=!0){
this.figure.hidden||$n(new kt(this.marks,this.camera.width),this,e)}};var jn=12;function vo({labels:t,layouts:e,split:n}){let s=x("split"),o=({classes:i})=>i.length>1&&i.length<=jn,r=t.filter(
i=>i.kind==="classes").filter(i=>i===n||o(i));x("splitting").hidden=e.length>1||r.length===0,y(s,new Option("no panels"),
...r.map(({name:i})=>new Option(`by ${i}`))),s.selectedIndex=r.findIndex(i=>i===f.split)+1,s.addEventListener("change",()=>k(
{split:r[s.selectedIndex-1]??null}))}function ko(t,e){let n=U(t,e,1/0).entries.filter(({code:o})=>et(e,o)),s=[...n].sort(
(o,r)=>r.size-o.size).slice(0,jn);return{parts:s.sort((o,r)=>o.code-r.code),others:n.length-s.length}}function Bn(t){let e=(o,r)=>{
let i=new Xt(t,o,x("maps"),r);return Pn(i),Dn(i),i},n=t.layouts.map((o,r)=>e(r)),s=[...n];return vo(t),v(["split","filte\
rs"],()=>{let{parts:o,others:r}=f.split?ko(t,f.split):{parts:[],others:0};if(t.layouts.length===1){for(;n.length<o.length;)
n.push(e(0,n[0]));s.splice(0,1/0,...n.slice(0,Math.max(1,o.length))),n.forEach((a,l)=>a.showPart(s.includes(a),o[l]??null))}
let i=`Without a panel: ${C(r,"smaller group")}. Isolate classes to choose the panels.`;y(x("unsplit"),r>0&&i);let c=o.length>
3?Math.ceil(Math.sqrt(o.length)):o.length||t.manifest.perRow;x("maps").style.setProperty("--per-row",String(c)),document.
body.classList.toggle("several",s.length>1)}),s}var Eo=100;function So(t,{novel:e,summary:n}){x("novel").hidden=!1,y(x("novel"),p("div","row",p("h2","name",e.length>0?`\
\u25C9 ${C(e.length,"novel sample")}`:"No novel samples"),e.length>0&&S("",()=>z([...e]),"Select them")),p("p","","A nov\
el sample is unlike any kind that the reference has. It must still land somewhere, so its place and its predicted label \
mean little.",t.features.length>0&&e.length>0&&" Select them to see what they are."),p("p","muted",n))}function Oo(t,{labels:e,
count:n,total:s}){let o=[...e.map(({name:a})=>a),"one color"].map(a=>new Option(a)),r=B(p("select","",...o),"Color of th\
e reference");r.addEventListener("change",()=>k({beneath:e[r.selectedIndex]??null}));let i=p("div","list classes pale");
v(["beneath","theme"],()=>{let l=(f.beneath?U(t,f.beneath,Eo).entries:[]).map(({name:h,color:m,size:u})=>p("div","row",G(
m),T(h),p("span","number muted",A(u))));y(i,...l)});let c=(n<s?`${A(n)} of `:"")+`the model's ${C(s,"sample")}`;x("refer\
ence").hidden=!1,y(x("reference"),p("div","row",p("h2","","Reference"),e.length>0&&r),p("p","muted",`The pale points are\
 ${c}. They cannot be selected.`),i)}function Un(t){t.reference&&(So(t,t.reference),Oo(t,t.reference))}var Ao=4,Lo={neighbor_recall:{title:"Neighbor recall",meaning:"The share of a sample's nearest neighbors that stay its n\
earest in the map.",reading:t=>`On average, ${V(t)} of a sample's nearest neighbors stay its nearest in the map.`},false_gaps:{
title:"False gaps",meaning:"The share of links between neighbors in the data that cross empty space in the map. Lower is\
 better.",reading:t=>`${V(t)} of the links between neighbors in the data cross empty space in the map. Lower is better: \
the more there are, the less a gap between clusters means.`},trustworthiness:{title:"Trustworthiness",meaning:"Near 1 wh\
en samples that are close in the map are close in the data."},continuity:{title:"Continuity",meaning:"Near 1 when sample\
s that are close in the data stay close in the map."},distance_correlation:{title:"Distance correlation",meaning:"How we\
ll distances in the map follow those in the data.",reading(t){return t>=.8?"Long distances in the map follow those in th\
e data closely.":t>=.5?"Long distances in the map are only a rough guide to those in the data.":"Do not read much into h\
ow far apart the clusters are."}},distance_rank_correlation:{title:"Distance rank correlation",meaning:"How well the map\
 keeps which pairs are farther apart."},label_accuracy:{title:"Label accuracy",meaning:"The share of samples that have t\
he commonest label around them in the map.",reading:t=>`${V(t)} of samples have the commonest label around them in the m\
ap.`},label_r2:{title:"Label R\xB2",meaning:"The share of a measurement's variance that the samples around each one in t\
he map predict. 1 is best."},deviance_explained:{title:"Deviance explained",meaning:"How well a map of half of the count\
s predicts the other half. A random map scores 0. Most of the deviance is counting noise, so good maps also score far be\
low 1, and small differences matter.",digits:4},reproducibility:{title:"Reproducibility",meaning:"Near 1 when a map of a\
 subsample has the same layout."}};function Hn(t){let[e]=t.split(" "),n=Lo[e];return n&&{...n,title:n.title+t.slice(e.length)}}
function Wn(t,e,n,s=!1){let o=s&&p("span","best","best");return p("div","row",t,o,Ce(e),p("b","number",e.toFixed(n)))}function To(t,{
layouts:e,manifest:n}){let s=e.flatMap(({title:a,scores:l},h)=>l.filter(m=>m[0]===t).map(([,m])=>({title:a,value:m,index:h}))),
o=a=>s.map(({value:l})=>Number(l.toFixed(a))),r=Hn(t)?.digits??2;for(;new Set(o(r)).size<new Set(o(Ao)).size;)r++;let i=new Map(
n.verdict?.best).get(t)??[],c=s.map(({title:a,value:l,index:h})=>Wn(T(a),l,r,i.includes(h)));return i.length===e.length?
[p("p","","All are nearly tied."),...c]:c}function Kn(t){let{layouts:e,manifest:n}=t;x("verdict").hidden=!n.verdict,y(x(
"verdict"),p("h2","","Which map to use"),T(n.verdict?.sentence??"","p"));let s=[...new Map(e.flatMap(({scores:r})=>r))].
map(([r,i])=>{let{title:c=r.replaceAll("_"," "),meaning:a="",reading:l,digits:h=2}=Hn(r)??{};if(e.length===1){let m=Wn(T(
c),i,h);return p("div","",m,p("p","muted",l?.(i)??a))}return p("div","",p("h3","",T(c)),p("p","muted",a),...To(r,t))}),o=[
...new Set(e.map(({space:r})=>r))].filter(Boolean);x("scores").hidden=s.length===0,y(x("scores"),p("h2","",`How far to t\
rust ${e.length>1?"these maps":"this map"}`),n.verdict&&p("p","muted","Maps that nearly tie for the best score share its\
 mark."),...s,o.length>0&&p("p","muted",`Measured in: ${o.join("; ")}.`))}var Gn=50,[Io,$o,ve,ut,Yn,St]=[0,1,2,3,4,5],Jt="(?![\\p{sc=Han}\\p{sc=Hira}\\p{scx=Kana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmr}\\p{\
sc=Mymr}])[\\p{L}\\p{N}\\p{M}]";function Zn(t){let e=new RegExp(`^${Jt}`,"u").test(t)?`(?<!${Jt})`:"",n=new RegExp(`${Jt}\
$`,"u").test(t)?`(?!${Jt})`:"";return new RegExp(e+t.replace(/[\\^$.*+?()[\]{}|/]/g,"\\$&")+n,"iu")}function Qt(t,e,n){let s=Array.
from({length:St},()=>[]),[o,r]=[n.toLowerCase(),Zn(n)];for(let i=0;i<t;i++){let c=e(i),a=c.toLowerCase().indexOf(o);if(a<
0)continue;let l=a===0&&!/^\d\d$/.test(c.slice(n.length-1,n.length+1)),h=c===n?Io:$o;s[c.length===n.length?h:r.test(c)?ve:
l?ut:Yn].push(i)}return s}function No(t,e){let n=t.search(Zn(e)),s=n>=0?n:t.toLowerCase().indexOf(e.toLowerCase()),[o,r]=[
Math.max(0,s-Gn),s+e.length+Gn];return(o>0?"\u2026":"")+t.slice(o,r)+(r<t.length?"\u2026":"")}function Vn(t,e,n,s){let o=t.
flat().filter(X),r=`Select ${o.length>1?"all":"the"} ${C(o.length,e)} ${n}`;return o.length>0?[{name:r,kind:s,tier:St,choose:()=>z(
o.sort((i,c)=>i-c))}]:[]}function Xn(t,e,n,s){let o=[],[r,i]=[0,0],c=d=>d>ve&&t.texts.length>0?St+d:d===ut?ve:d,a=(d,b,M=c)=>{
let E=d.flatMap((L,N)=>L.slice(0,s).map(_=>({index:_,tier:N}))).slice(0,s);o.push(...E.map(({index:L,tier:N})=>({...b(L),
tier:M(N)}))),r+=E.length,i+=d.reduce((L,{length:N})=>L+N,0)},{features:l}=t,h=Qt(l.length,d=>l[d].name,n);h[ut].sort((d,b)=>l[d].
name.length-l[b].name.length),a(h,d=>({name:l[d].name,kind:"feature",choose(){k({fade:!1}),vt(t,l[d])}}));for(let d of Y(
t).filter(b=>b.kind==="classes")){let b=M=>K(d,M);a(Qt(d.classes.length,b,n),M=>({name:b(M),kind:d.numbered?"class":d.name,
choose:()=>an(d,M)}))}let m=t.manifest.names===void 0&&n.replace(/^sample\s*#?/i,"").replaceAll(",",""),u=Qt(t.count,t.nameOf,
m||n),g=(d,b,M)=>{if(o.push(...Vn(d.slice(0,ut),b,`with the word \u201C${n}\u201D`,`in ${M}`)),d[ut].length+d[Yn].length===
0)return;let E=Vn(d,b,`with \u201C${n}\u201D, also inside words`,`in ${M}`);o.push(...E.map(L=>({...L,tier:St+ut})))};m===
!1&&g(u,"sample","their names"),a(u,d=>({name:at(t,d),kind:"sample",choose:()=>Yt(e,d)}));for(let{name:d,texts:b}of t.texts){
let M=Qt(t.count,E=>b[E],n);g(M,"text",d),a(M,E=>({name:No(b[E],n),kind:d,choose:()=>Yt(e,E)}),E=>St+.5+E)}o.sort((d,b)=>d.
tier-b.tier);let w=`These are ${A(r)} of ${A(i)} matches. Show more`;return i>r?[...o,{name:w,kind:"",tier:1/0}]:o}var qn=6,Co=5;function Jn(t,e){let[n,s]=[x("search"),x("matches")],o=[t.texts.length>0&&"text",t.features.length>0&&"fea\
ture",t.labels.some(({kind:u})=>u==="classes")&&"class","sample"].filter(Boolean);n.placeholder=n.ariaLabel=`Find a ${o.
slice(0,3).join(", ").replace(/, (\w+)$/," or $1")}`;let r=[],[i,c]=[0,qn],a=u=>{s.hidden=!u,n.ariaExpanded=String(u)},l=()=>{
let u=r.map(({name:g,kind:w},d)=>{let b=p("div","row",T(g),p("span","muted",w));return b.addEventListener("click",()=>{m(
d),s.hidden&&n.blur()}),Object.assign(b,{id:`match${d}`,role:"option",ariaSelected:String(d===i)})});y(s,...u,u.length===
0&&p("div","muted","Nothing on this page matches.")),n.setAttribute("aria-activedescendant",u[i]?.id??""),u[i]?.scrollIntoView(
{block:"nearest"})},h=(u,g)=>{let w=n.value.trim();a(w!==""),!s.hidden&&([r,c,i]=[Xn(t,e,w,u),u,g],l())},m=u=>{let g=r[u].
choose;if(!g)return h(c*Co,u);g(),n.select(),a(!1)};n.addEventListener("input",()=>h(qn,0)),n.addEventListener("keydown",
u=>{if(u.isComposing)return;if(u.key==="Escape"&&s.hidden)return n.blur();if(s.hidden)return u.key==="ArrowDown"&&h(c,0);
let g=["ArrowUp","Enter","ArrowDown"].indexOf(u.key)-1;u.key==="Escape"?(u.preventDefault(),a(!1)):g>=-1&&r.length>0&&(u.
preventDefault(),i=(i+g+r.length)%r.length,g===0?m(i):l())}),n.addEventListener("blur",()=>a(!1)),s.addEventListener("mo\
usedown",u=>u.preventDefault())}var _o=200,te={name:"the other shown samples",has:X},Ot={name:"all other samples",has:()=>!0};function Qn({count:t},e,n){
let s=new Uint8Array(t);for(let o of n)s[o]=1;return{name:e,has:o=>s[o]===1}}function ts({count:t}){let e=s=>{let o=new Uint8Array(
t).map((r,i)=>s.has(i)?1:2);for(let r of f.selection)o[r]=0;return{side:s,codes:o,others:o.reduce((r,i)=>r+(i&1),0)}},n=e(
f.against??(f.shown?te:Ot));return n.others>0||f.against?n:e(Ot)}function Ro(t,e){return U(t,e,_o).entries.map(({code:n})=>({
name:K(e,n),has:s=>e.codes[s]===n}))}function es(t){let e=Object.assign(p("select",""),{id:"against"}),n=[];e.addEventListener(
"change",()=>k({against:n[e.selectedIndex]}));let s=c=>{let a=f.shown||c===te?[Ot,te]:[Ot],l=a.includes(c)?a:[...a,c],h=[
f.given,f.classes].flatMap(m=>m?[{own:m,sides:Ro(t,m)}]:[]);n=[...l,...h.flatMap(m=>m.sides)],y(e,...l.map(({name:m})=>new Option(
m)),...h.map(m=>st(m.own.name,m.sides))),e.selectedIndex=n.indexOf(c)};v(["filters"],()=>(f.against===Ot||f.against===te)&&
k({against:null}));let o=()=>{let c=`an earlier selection of ${A(f.selection.length)}`;F({against:Qn(t,c,f.selection),selection:[]})},
r=Object.assign(p("label","","Against"),{htmlFor:e.id}),i=S("",o,"Compare these with the next selection");return{row:p("\
div","row",p("h3","",r),e),next:i,show:s}}function ns(t){let e=Object.assign(p("select",""),{ariaLabel:"Compare the pane\
ls"}),n=[];return v(["selection","split"],()=>{let{split:s,selection:o}=f;n=s?[...new Set(o.map(i=>s.codes[i]))].sort((i,c)=>i-
c):[],e.hidden=n.length<2;let r=n.map(i=>s&&new Option(`${K(s,i)} against the rest of these`));y(e,new Option("Compare t\
he panels\u2026"),...r)}),e.addEventListener("change",()=>{let[{split:s,selection:o},r]=[f,n[e.selectedIndex-1]];F({selection:o.
filter(i=>s?.codes[i]===r),against:Qn(t,"the same region in the other panels",o)})}),e}var Fo=10;function ss(t,e,n){let[s,o]=[e!==t,e.contrast==="standardized_difference"],r=(...w)=>w.map(d=>p("span","number",
d)),i=({feature:w,score:d,inside:b,outside:M,shareInside:E,shareOutside:L})=>{let N=async()=>s?pt(await pn(t,w)):vt(t,w),
_=o?[b,M].map(R=>D(R)):[E,L].map(R=>V(R));return S("row",N,T(w.name),...r(..._,d.toFixed(2).replace(/^-(0\.00)$/,"$1").replace(
"-","\u2212")))},[c,a]=e.depths?["log\u2082 ratio","rate ratio, allowing for depth"]:["diff. / \u03C3","standardized dif\
ference of the means"],l=p("div","list markers",p("div","row head",p("span","name",s?"Word":"Feature"),...r("these","oth\
ers",c))),h=()=>{let w=l.children.length-1;l.append(...n.slice(w,w+Fo).map(i)),m.hidden=l.children.length>n.length},m=S(
"",h,s?"More words":"More features");h();let u=[o?"The columns are the means of the two sides.":"The columns are the sha\
res of the two sides that have it.",e.contrast==="word_ratio"?"Words that many of these have and few others lead; those \
that are common elsewhere are left out.":`Ranked by ${a}, which counts in full if most of these support it.`,s?"":`This \
page holds ${xe(t)}.`].join(" "),g=p("div","row",m,S("",()=>qe(n),"Save markers"));return[l,g,p("p","muted",u)]}function Po(){let{selection:t,classes:e}=f;if(!e)return null;let n=new Uint32Array(e.classes.length+1);for(let o of t)n[e.
codes[o]]++;let s=[...n.entries()].sort((o,r)=>r[1]-o[1]).slice(0,3).filter(([,o],r)=>r===0||o>=t.length/100);return p("\
dl","facts",...s.flatMap(([o,r])=>[p("dt","number",V(r/t.length)),p("dd","name",K(e,o),bt(e,o))]))}function Do({count:t,
measures:e,layouts:n}){let s=e.find(({name:l})=>l==="neighbor recall")?.values[f.active],o=l=>{let[h,m]=[0,0];for(let u of l)
Number.isFinite(u)&&([h,m]=[h+u,m+1]);return h/m},r=s?o(f.selection.map(l=>s[l])):NaN;if(!s||Number.isNaN(r))return null;
let i=n.length>1?`\u201C${n[f.active].title}\u201D`:"The map",c=V(new Map(n[f.active].scores).get("neighbor_recall")??o(
s)),a=f.selection.length===t?`${i} keeps ${c} of their true neighbors.`:`${i} keeps ${V(r)} of their true neighbors, and\
 ${c} overall.`;return p("p","muted",a)}function os(t){let[e,n,s]=[p("h2","name"),p("div","stack"),p("div","stack")],o=Object.
assign(p("input",""),{type:"checkbox"});o.addEventListener("change",()=>k({fade:o.checked}));let r=Bt(t),i=p("select","",
...r.map(m=>new Option(`The ${m} that set them apart`,m)));Object.assign(i,{hidden:r.length<2,ariaLabel:"What to rank"});
let c=es(t),a=p("div","stack",i,c.row,ns(t),s,c.next);a.hidden=r.length===0,y(x("selection"),p("div","row",e,S("",()=>Xe(
t),"Save CSV"),S("",()=>z([]),"Clear")),n,en(t),a,p("label","row",o,"Fade the other samples")),v(["fade"],()=>o.checked=
f.fade),v(["selection","classes","active"],()=>{f.selection.length>0&&y(n,Po(),Do(t))}),v(["variable"],()=>{for(let m of s.
querySelectorAll(".markers button"))m.ariaPressed=String(m.firstChild?.textContent===f.variable?.name)});let l=new AbortController,
h=async()=>{l.abort();let[{signal:m},u]=[l=new AbortController,r[i.selectedIndex]];if(f.selection.length===0||!u)return;
let{side:g,codes:w,others:d}=ts(t);if(c.show(g),d===0)return y(s,"These leave no samples there to be compared with.");let b=`\
These ${A(f.selection.length)} against ${A(d)}: ${g.name}.`;y(s,`Ranking the ${u}\u2026`);let M=await xt(t,u),E=await dn(
M,w,m);m.aborted||y(s,p("p","name sides",b),...ss(t,M,E))};i.addEventListener("change",h),v(["selection","against","show\
n","classes"],h),v(["selection"],()=>{x("selection").hidden=f.selection.length===0,y(e,C(f.selection.length,"sample")),$t(
x("selection"))})}var rs=new Map([["and all before",1],["and the tenth before",.1],["and the fiftieth before",.02],["alone",0]]);function is({
time:t,links:e}){if(!t)return;let n=t.values[0].filter(Number.isFinite).sort(),s=n.filter((h,m)=>h!==n[m-1]),o=s.length-
1;if(o<1)return;let r=B(Object.assign(p("input",""),{type:"range",max:o,value:o}),"Time"),i=B(p("select","",...[...rs.keys()].
map(h=>new Option(h))),"Earlier times"),[c,a]=[p("b","number"),Object.assign(p("input",""),{type:"checkbox"})],l=()=>{let h=r.
valueAsNumber,m=Math.max(0,h-Math.ceil(o*(rs.get(i.value)??1)));k({span:h-m<o?[s[m],s[h]]:null})};r.addEventListener("in\
put",l),i.addEventListener("change",l),a.checked=f.paths,a.addEventListener("change",()=>k({paths:a.checked})),v(["span"],
()=>{f.span||([r.valueAsNumber,i.selectedIndex]=[o,0]),y(c,r.ariaValueText=D(s[r.valueAsNumber],5))}),x("time").hidden=!1,
y(x("time"),p("div","row",T(t.name,"h2"),c,i),r,e.length>0&&p("label","row",a,"Join successive samples into paths"))}var O={density:3,margin:16,caption:40,line:16,gap:4,widestName:260,bar:170,mostClasses:80};function Q(t,e=!1,n=f.theme.ink){
Object.assign(t,{font:`${e?"600 ":""}13px ${f.theme.font}`,fillStyle:n})}function zo(t){let{variable:e,theme:n}=f;if(e?.
kind!=="classes")return e?Ft(e):[];let s=U(t,e,1/0).entries.filter(({code:a})=>et(e,a)),o=Mt(e),i=[...s].sort((a,l)=>l.size-
a.size).slice(0,O.mostClasses).sort((a,l)=>a.code-l.code).map(({code:a,short:l,color:h})=>({name:[l,o.get(a)].filter(Boolean).
join(": "),color:h})),c=s.length-i.length;return c?[...i,{name:`and ${A(c)} smaller`,color:n.ground}]:i}function as(t,e,n,s){
let{variable:o}=f;if(!o)return n;let r=n,i=(u,g,w)=>{t.fillText(u,g,w),r=Math.max(r,g+t.measureText(u).width+O.margin)};
Q(t,!0);let c=ft(t,o.name,O.widestName);c.forEach((u,g)=>i(u,n,18+g*O.line)),Q(t,!1,f.theme.muted);let a=o.kind!=="class\
es"&&o.unit?ft(t,o.unit,O.widestName):[];a.forEach((u,g)=>i(u,n,18+(c.length+g)*O.line));let l=24+(c.length+a.length)*O.
line,[h,m]=[n,l];if(o.kind!=="classes"){let{colors:u,ticks:g}=Z(e),w=t.createLinearGradient(0,l+O.bar,0,l);u.forEach((d,b)=>w.
addColorStop(b/(u.length-1),d)),Object.assign(t,{fillStyle:w}).fillRect(n,l,10,O.bar),Q(t),g.forEach((d,b)=>i(d,n+17,l+O.
bar*(1-b/2))),m+=O.bar+O.line+O.gap}for(let{name:u,color:g}of zo(e)){Q(t,!1,g);let w=ft(t,u,O.widestName);m+w.length*O.line>
s&&([h,m]=[r,l]),t.beginPath(),t.arc(h+5,m,5,0,2*Math.PI),t.fill(),Q(t),w.forEach((d,b)=>i(d,h+17,m+b*O.line)),m+=w.length*
O.line+O.gap}return r}function jo({camera:t,outline:e,labels:n,data:s}){let o=130,r=i=>o=Math.max(o,Math.abs(i-t.width/2));
return n.forEach(({box:i})=>[i.x-i.halfWidth,i.x+i.halfWidth].forEach(r)),t.forEachOnScreen((i,c)=>r(c)),e.selection===f.
selection&&e.corners.forEach(i=>r(t.fromPlane(i)[0])),t.solid||s.reference?t.width:Math.min(t.width,Math.ceil(2*(o+O.margin)))}
function cs(t){let{data:e}=t[0],n=Number(x("maps").style.getPropertyValue("--per-row"));t.forEach(g=>g.placeNames());let s=qt(
{...t[0].layout,far:0}),o=t[0].part?[t[0].layout.title,s].filter(Boolean).join(" \xB7 "):"",r=Math.max(...t.map(jo)),i=Math.
max(...t.map(({camera:g})=>g.height))+O.caption,c=Math.max(300,i*Math.ceil(t.length/n))+(o?O.line+O.margin:0),a=document.
createElement("canvas"),l=a.getContext("2d"),h=r*n+O.margin,m=as(l,e,h,c),u=Math.min(O.density,Math.sqrt(16e6/(m*c)));Object.
assign(a,{width:m*u,height:c*u}),l.scale(u,u),Object.assign(l,{fillStyle:f.theme.ground,textBaseline:"middle"}).fillRect(
0,0,m,c),t.forEach((g,w)=>{let[d,b]=[w%n*r,Math.floor(w/n)*i];l.save(),l.beginPath(),l.rect(d,b,r,i),l.clip(),Q(l,!0),l.
fillText(g.title.textContent??"",d+O.margin,b+18,r-O.margin),Q(l,!1,f.theme.muted);let M=g.part?g.caption.textContent??"":
qt({...g.layout,far:0});l.fillText(M,d+O.margin,b+35,r-O.margin),g.paint(l,[d+(r-g.camera.width)/2,b+O.caption]),l.restore()}),
Q(l,!1,f.theme.muted),o&&l.fillText(o,O.margin,c-O.margin,h-O.margin),as(l,e,h,c),a.toBlob(g=>g&&Nt(g,"map.png"))}function Bo(){f.selection.length===0&&f.focus<0&&lt(),z([]),k({focus:-1})}function Uo(t){let{target:e,key:n,shiftKey:s}=t,
o=e instanceof HTMLInputElement&&!["checkbox","range"].includes(e.type)?e:null,r=(t.ctrlKey||t.metaKey)&&{z:s?Ct:oe,y:Ct}[n.
toLowerCase()];r&&!(o?.value&&o.type!=="search")&&(t.preventDefault(),r()),!o&&(n==="Escape"&&Bo(),n==="/"&&(t.preventDefault(),
x("search").focus()))}function ls(t){x("move").addEventListener("click",()=>k({lasso:!1})),x("lasso").addEventListener("\
click",()=>k({lasso:!0})),x("reset").addEventListener("click",()=>t.forEach(Me)),x("export").addEventListener("click",()=>cs(
t)),x("undo").addEventListener("click",oe),x("redo").addEventListener("click",Ct),v(["past","future"],()=>{x("undo").toggleAttribute(
"disabled",f.past.length===0),x("redo").toggleAttribute("disabled",f.future.length===0)}),v(["lasso"],()=>{x("move").ariaPressed=
String(!f.lasso),x("lasso").ariaPressed=String(f.lasso),document.body.classList.toggle("lassoing",f.lasso)}),ee.addEventListener(
"change",()=>k({theme:ne()})),addEventListener("keydown",Uo)}function Ho({neighbors:t,features:e,texts:n}){y(x("hint"),t.length?"Click a point to see its true neighbors. ":"Click a \
point to inspect it. ",`Lasso a region to ${e.length+n.length?"see what sets it apart, and ":""}name it or save it.`),v(
["focus","selection"],()=>x("hint").hidden=f.focus>=0||f.selection.length>0);let s=S("",()=>F({against:null}),"Cancel");
v(["against","selection"],()=>{x("waiting").hidden=!f.against||f.selection.length>0;let o=`The next selection is compare\
d with ${f.against?.name}.`;y(x("waiting"),p("div","row",p("p","name",o),s))})}async function Wo(){let t=await Ye(),{count:e,
total:n,features:s,columns:o,roles:r}=t.manifest;Object.assign(f,{given:t.given,split:t.split,beneath:t.reference?.labels[0]??
null}),f.variable=(o[0]?.name===r.given?t.given:t.labels[0])??null,f.classes=t.labels.find(c=>c.kind==="classes")??null,
v(["variable"],()=>{let{variable:c}=f;c?.kind==="classes"&&t.labels.includes(c)&&k({classes:c})}),cn(t);let i=Bn(t);ls(i),
Jn(t,i),vn(t),Rn(t,i),os(t),Ho(t),fn(t),ln(t),is(t),Un(t),Kn(t),kn(t),yn(t),await nn(t),y(x("subtitle"),e<n&&`${A(e)} of\
 `,C(n,t.reference?"new sample":"sample"),s?` \xB7 ${C(s.total,"feature")}`:""),document.body.ariaBusy="false"}Wo().catch(
t=>{throw y(x("subtitle"),"This page is incomplete, or the browser is older than 2024."),t});
