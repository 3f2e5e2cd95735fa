local counts = {}
for word in string.gmatch("one two two three", "%a+") do
  counts[word] = (counts[word] or 0) + 1
end
print(string.format("%d %.2f", counts.two, math.sqrt(#"four")))
