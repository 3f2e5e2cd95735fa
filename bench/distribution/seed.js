var counts = {};
"one two two three".split(/\s+/).forEach(function (word) {
  counts[word] = (counts[word] || 0) + 1;
});
print(JSON.stringify(counts), Math.sqrt(2).toFixed(3));
